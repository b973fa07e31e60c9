"""The studio as a page of its own: a one-cell notebook, served by Voilà."""

import os
import tempfile
from collections.abc import Sequence
from html import escape
from pathlib import Path

from IPython.display import display
from ipywidgets import HTML

from aac_helpers.browser import open_in_browser
from aac_helpers.errors import AacError
from aac_helpers.profiles import Profile
from aac_helpers.teaching.studio import studio
from aac_helpers.teaching.style import note_html, use_course_style

# The page may load nothing from elsewhere. Voilà's template asks a public host for icons that we
# do not use, and on bad Wi-Fi the browser would wait for them.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"
_TITLE = "Audio captioning studio"
# A closed tab can leave its kernel behind, and with it a gigabyte of memory.
_CULLING = [
    "--MappingKernelManager.cull_idle_timeout=180",
    "--MappingKernelManager.cull_interval=30",
]


def serve(
    profile: str, models: Sequence[str], tagger: str | None, *, port: int, open_browser: bool
) -> None:
    """Serve the studio until it is stopped, on localhost and with a token."""
    try:
        import nbformat
        from voila.app import Voila
    except ImportError:
        raise AacError('Voilà is missing. In the project, run: pip install ".[lab]"') from None

    class Server(Voila):
        def launch_browser(self) -> None:
            print(
                f"The studio is at this address. Ctrl-C stops it.\n{self.display_url}", flush=True
            )
            if open_browser:
                open_in_browser(self.display_url)

    arguments = (os.fspath(Path.cwd()), profile, list(models), tagger)
    cell = nbformat.v4.new_code_cell(f"from {__name__} import show\nshow{arguments!a}")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "title": _TITLE}
    # The notebook gets a folder to itself, because Voilà serves the files beside it.
    with tempfile.TemporaryDirectory() as folder:
        notebook = Path(folder, "studio.ipynb")
        nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=metadata), notebook)
        server = Server(
            ip="127.0.0.1",
            port=port,
            auto_token=True,
            log_level="ERROR",
            config_file_paths=[folder],  # or a stray voila.py in the current folder would be run
            tornado_settings={
                "allow_remote_access": False,
                "ws_ping_interval": 0,  # pings are for proxies, and there is none
                "headers": {"Content-Security-Policy": _POLICY},
            },
        )
        server.initialize([str(notebook), *_CULLING])
        server.start()


def show(folder: str, profile: str, models: Sequence[str], tagger: str | None) -> None:
    """The notebook's cell. Paths are relative to `folder`, where the command was run."""
    os.chdir(folder)
    use_course_style()
    try:
        app = studio(Profile(profile, ""), models={one: one for one in models}, tagger=tagger)
    except AacError as error:  # Voilà would say only that a cell failed
        display(HTML(note_html(escape(str(error)), "red")))
    else:
        app.box.children = [HTML(f'<b style="font-size:24px">{_TITLE}</b>'), *app.box.children]
        display(app.box)
