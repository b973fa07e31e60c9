"""Build gensim for Python 3.14, from its publisher's source. pip runs this as a build backend.

gensim 4.4.0 has no wheel for 3.14, and its source archive holds C from a Cython that is too old
for it. This folder can go as soon as gensim has such a wheel.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE = "gensim==4.4.0"
SHA256 = "a3f5b626da5518e79a479140361c663089fe7998df8ba52d56e1ded71ac5bdf5"


def fetch_source(folder: Path) -> Path:
    wanted = folder / "requirements.txt"
    wanted.write_text(f"{RELEASE} --hash=sha256:{SHA256}")
    options = ["--no-deps", "--no-binary=gensim", "--no-build-isolation", f"--dest={folder}"]
    subprocess.run([sys.executable, "-m", "pip", "download", *options, "-r", wanted], check=True)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder, filter="data")
    return folder / RELEASE.replace("==", "-")


def drop_old_c(source: Path) -> None:
    """Without its C files, gensim's own set-up makes new ones from their Cython sources."""
    for old in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
        old.unlink()
    # The archive lacks the Cython source of one part, a search by edit distance that we never use.
    for name, word in ("setup.py", b"fastss"), ("gensim/similarities/__init__.py", b"levenshtein"):
        lines = (source / name).read_bytes().splitlines(keepends=True)
        (source / name).write_bytes(b"".join(line for line in lines if word not in line))


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    from setuptools import build_meta

    with tempfile.TemporaryDirectory() as work:
        source = fetch_source(Path(work))
        drop_old_c(source)
        (source / "setup.cfg").write_text(f"[build_ext]\nparallel = {os.process_cpu_count()}\n")
        try:
            with contextlib.chdir(source):
                return build_meta.build_wheel(wheel_directory)
        except SystemExit as failure:
            sys.exit(
                f"{failure}\nOn Python 3.14, gensim has to be compiled, which needs a C++ compiler "
                "and Python's headers. Python 3.13 needs neither: see docs/install.md."
            )
