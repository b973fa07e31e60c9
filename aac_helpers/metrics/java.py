"""Finding a Java for METEOR and SPICE, and installing one on Colab."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from aac_helpers.errors import AacError
from aac_helpers.store.paths import as_path

ANY_VERSION = range(8, 1000)
# SPICE writes its results with the JavaScript engine that later versions dropped.
SPICE_VERSIONS = range(8, 14)
# Left to the user's locale, Java garbles accents and cannot read "0.5" where people write "0,5".
LOCALE_OPTIONS = [
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.language.format=en",
    "-Duser.country.format=US",
]
# Where Linux, macOS and Windows keep their Javas side by side.
INSTALL_FOLDERS = {
    "/usr/lib/jvm": "*/bin/java",
    "/Library/Java/JavaVirtualMachines": "*/Contents/Home/bin/java",
    os.environ.get("PROGRAMFILES", "C:/Program Files"): "*/*/bin/java.exe",
}
# Where conda keeps its Java, under Python's own folder. The last two are for Windows.
_CONDA_HOMES = (".", "Library", "Library/lib/jvm")
_APT_PACKAGES = ("openjdk-8-jre-headless", "openjdk-11-jre-headless")


def find_java(versions: range = ANY_VERSION) -> str:
    """The path of a Java in `versions`: `AAC_JAVA` if that is set, or else any installed one."""
    wanted = "Java" if versions == ANY_VERSION else f"Java {versions[0]} to {versions[-1]}"
    if chosen := os.environ.get("AAC_JAVA"):
        java = _program(chosen)
        version = _version(java) if java else None
        if java and version in versions:
            return java
        what = f"Java {version}" if version else "not a working Java"
        raise AacError(f"Needs {wanted}, but AAC_JAVA ({chosen}) is {what}. Correct or unset it.")
    for java in _installed():
        if _version(java) in versions:
            return java
    raise AacError(
        f"Needs {wanted}, and none was found. Install one "
        "(conda install -c conda-forge openjdk=8), or set AAC_JAVA to its java program."
    )


def install_java_on_colab() -> str:
    """Return a Java that can run SPICE. Colab's is too new, so there this installs one with apt.

    On any other machine it installs nothing, and raises `AacError` if there is none.
    """
    try:
        return find_java(SPICE_VERSIONS)
    except AacError:
        if "google.colab" not in sys.modules or os.environ.get("AAC_JAVA"):
            raise
    # A fresh runtime's package lists are often stale. One dead repository need not stop us.
    _apt_get("update")
    for package in _APT_PACKAGES:
        apt = _apt_get("install", "--yes", "--no-install-recommends", package)
        if apt.returncode == 0:
            return find_java(SPICE_VERSIONS)
    raise AacError(f"apt-get could not install Java ({complaint(apt.stderr)}). Try again later.")


def complaint(output: str) -> str:
    """The line of a failed program's output that most likely says why."""
    lines = [line.strip() for line in output.splitlines() if line.strip()] or ["no message"]
    return next((one for one in lines if re.search(r"\w(Error|Exception)", one)), lines[-1])[:200]


def _installed() -> Iterator[str]:
    places = [shutil.which("java"), os.environ.get("JAVA_HOME")]
    places += (str(Path(sys.prefix, home)) for home in _CONDA_HOMES)
    for folder, pattern in INSTALL_FOLDERS.items():
        places += map(str, sorted(Path(folder).glob(pattern)))
    return filter(None, map(_program, filter(None, places)))


def _program(place: str) -> str | None:
    """The full path of the java that `place` names, or has in it."""
    path = as_path(place.strip('"'))  # Windows keeps the quotes in: set JAVA_HOME="C:\..."
    names = [path / "bin" / "java", path / "java"] if path.is_dir() else [path]
    found = (shutil.which(f"{name}{ending}") for name in names for ending in ("", ".exe"))
    return next((str(Path(java).absolute()) for java in found if java), None)


def _version(java: str) -> int | None:
    try:
        answer = subprocess.run([java, "-version"], capture_output=True, timeout=20, check=True)
    except (OSError, subprocess.SubprocessError):  # macOS has a "java" that only offers a download
        return None
    number = re.search(rb'version "(?:1\.)?(\d+)', answer.stderr)  # Java 8 calls itself 1.8
    return int(number[1]) if number else None


def _apt_get(*arguments: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            ["apt-get", *arguments],
            env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"},
            capture_output=True,
            text=True,
            timeout=600,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise AacError(f"apt-get could not install Java ({error}). Try again later.") from None
