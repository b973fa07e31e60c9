"""Serving the studio as a page of its own: a one-cell notebook, run by Voilà."""

import tempfile
from pathlib import Path

from aac_helpers.cli import studio_page
from aac_helpers.cli.browser import open_in_browser
from aac_helpers.errors import AacError

# The page may load nothing from elsewhere. Voilà's template asks a public host for icons that we
# do not use, and on bad Wi-Fi the browser would wait for them.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"


# A closed tab can leave its kernel behind, and with it a gigabyte of memory.
_CULLING = [
    "--MappingKernelManager.cull_idle_timeout=180",
    "--MappingKernelManager.cull_interval=30",
]


def serve(arguments: tuple[object, ...], *, port: int, open_browser: bool) -> None:
    """Serve `show(*arguments)` until it is stopped, on localhost and with a token."""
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

    cell = nbformat.v4.new_code_cell(f"from {studio_page.__name__} import show\nshow{arguments!a}")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "title": studio_page.TITLE}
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
