"""A tiny project that installs as the course does, from package indexes on loopback."""

import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

from tests.lessons.reading import ROOT

BACKEND = """
import os, shutil

def build_editable(folder, config_settings=None, metadata_directory=None):
    return os.path.basename(shutil.copy("course-1-py3-none-any.whl", folder))
"""
COURSE = """Requires-Dist: torch
Provides-Extra: dev
Provides-Extra: cuda
Requires-Dist: tensorflow-cuda; extra == "cuda"
"""


def write_wheel(folder, name, version, metadata="", programs=""):
    folder.mkdir(parents=True, exist_ok=True)
    record = f"{name}-{version}.dist-info"
    header = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    files = {
        f"{name}/__init__.py": "def main(): print('the lab opens')",
        f"{record}/METADATA": header + metadata,
        f"{record}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{record}/entry_points.txt": f"[console_scripts]\n{programs}",
    }
    files[f"{record}/RECORD"] = "".join(f"{path},sha256=unchecked,1\n" for path in files)
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


class Project:
    """`/ordinary` stands in for PyPI, and `/cpu` for PyTorch's index."""

    def __init__(self, top):
        self.top, self.folder, self.requests = top, top / "the course", []
        (self.folder / "tools").mkdir(parents=True)
        for name in ("Makefile", "tools/install.py"):
            shutil.copy(ROOT / name, self.folder / name)
        build = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        (self.folder / "pyproject.toml").write_text(build)
        (self.folder / "backend.py").write_text(BACKEND)
        (self.folder / "constraints.txt").write_text("torch==2.0\n")
        write_wheel(self.folder, "course", "1", COURSE, "aac = course:main")
        write_wheel(top / "ordinary/torch", "torch", "2.0", "Requires-Dist: torch-cuda\n")
        write_wheel(top / "ordinary/torch-cuda", "torch_cuda", "1")
        write_wheel(top / "ordinary/tensorflow-cuda", "tensorflow_cuda", "1")
        write_wheel(top / "cpu/torch", "torch", "2.0+cpu")
        write_program(top / "bin/nvidia-smi", "exit 9")
        (top / "bin/python3").symlink_to(sys._base_executable)
        inherited = ("PIP_", "PYTHON", "MAKE", "GPU")
        self.settings = {k: v for k, v in os.environ.items() if not k.startswith(inherited)}
        self.settings |= {"PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        self.settings |= {"PIP_NO_CACHE_DIR": "1", "PIP_QUIET": "2", "no_proxy": "127.0.0.1"}
        self.settings["PATH"] = f"{top / 'bin'}{os.pathsep}{os.environ['PATH']}"

    @property
    def venv(self):
        return self.folder / ".venv"

    @property
    def packages(self):
        found = {one.stem for one in self.venv.glob("lib/*/site-packages/*.dist-info")}
        return {one for one in found if not one.startswith(("pip-", "setuptools-"))}

    def make(self, *arguments, succeeds=True):
        """Run `make course`, and return all that it printed."""
        self.requests.clear()
        command = ["make", "course", *arguments]
        run = subprocess.run(
            command, cwd=self.folder, env=self.settings, capture_output=True, text=True
        )
        assert ("the lab opens" in run.stdout) == succeeds, run.stdout + run.stderr
        assert "Traceback" not in run.stderr
        return run.stdout + run.stderr


@contextmanager
def stand_in_project(top):
    project = Project(top)

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=top)

        def log_message(self, *_):
            project.requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        project.settings["PIP_INDEX_URL"] = f"{address}/ordinary"
        project.settings["AAC_TORCH_INDEX"] = f"{address}/cpu"
        try:
            yield project
        finally:
            server.shutdown()
