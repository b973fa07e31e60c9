"""Make .venv, with the course in it, or mend the one that is there.

This is the first thing that runs on a new machine, so it keeps to Python 3.6's standard library.
"""

import argparse
import ctypes
import hashlib
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Iterator, List, NamedTuple, Optional

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
STAMP = VENV / ".ready"
WINDOWS = os.name == "nt"
PROGRAMS = VENV / ("Scripts" if WINDOWS else "bin")
PYTHON, PIP = (PROGRAMS / (name + ".exe" * WINDOWS) for name in ("python", "pip"))

# These follow from the wheels of the versions in constraints.txt.
VERSIONS = ("3.14", "3.13")
PROCESSORS = {"Linux": ("x86_64", "aarch64"), "Darwin": ("arm64",), "Windows": ("AMD64",)}
OLDEST_GLIBC, OLDEST_MACOS = (2, 28), (14,)

CPU_INDEX = os.environ.get("AAC_TORCH_INDEX") or "https://download.pytorch.org/whl/cpu"
COLAB = "The lessons also run on Colab, with nothing to install: see docs/colab.md."
# Any Python can run this, so that even one that is far too old can be named as such.
DESCRIBE = """
import json, os, platform, shutil, sys, sysconfig
try:
    import ensurepip
except ImportError:
    ensurepip = None
print(json.dumps([
    getattr(sys, "_base_executable", sys.executable),
    os.path.realpath(getattr(sys, "base_prefix", sys.prefix)),
    "%d.%d" % sys.version_info[:2],
    platform.python_implementation() == "CPython"
    and not sysconfig.get_config_var("Py_GIL_DISABLED"),
    platform.machine() if sys.maxsize > 2 ** 32 else "32 bits",
    bool(ensurepip),
    sys.version_info >= (3, 14)
    and not (
        shutil.which((sysconfig.get_config_var("CXX") or "cl").split()[0])
        and os.path.exists(os.path.join(sysconfig.get_path("include"), "Python.h"))
    ),
]))
"""


class Machine(NamedTuple):
    system: str
    processor: str
    version: str  # of glibc, or of macOS
    lacks_avx: bool


class Python(NamedTuple):
    """For a virtual environment's Python, `program` and `home` are those that it was made from."""

    program: str
    home: str
    version: str
    is_standard: bool
    processor: str
    has_venv: bool
    lacks_compiler: bool  # which tools/gensim_build needs


def output_of(*command: object) -> str:
    """What a program prints, or nothing if it is missing or fails."""
    try:
        words = [str(word) for word in command]
        nothing = subprocess.DEVNULL
        printed = subprocess.check_output(words, stdin=nothing, stderr=nothing, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return ""
    return printed.decode(errors="replace").strip()


def this_machine() -> Machine:
    """Ask the system where possible, since an emulated Python does not see the real processor."""
    system, processor = platform.system(), platform.machine()
    version, lacks_avx = "", False
    if system == "Darwin":
        version = output_of("/usr/bin/sw_vers", "-productVersion")
        if output_of("/usr/sbin/sysctl", "-n", "hw.optional.arm64") == "1":
            processor = "arm64"
    elif system == "Windows":
        if os.environ.get("PROCESSOR_IDENTIFIER", "").startswith("ARM"):
            processor = "ARM64"
        can_tell, avx = sys.getwindowsversion().build >= 19041, 39
        lacks_avx = can_tell and not ctypes.windll.kernel32.IsProcessorFeaturePresent(avx)
    elif system == "Linux":
        try:
            version = (os.confstr("CS_GNU_LIBC_VERSION") or "").replace("glibc ", "")
        except (OSError, ValueError):  # another C library
            version = ""
        flags = re.search(r"^flags\s*:(.*)", text_of(Path("/proc/cpuinfo")), re.MULTILINE)
        lacks_avx = bool(flags) and "avx" not in flags.group(1).split()
    return Machine(system, processor, version, lacks_avx)


def machine_fault(machine: Machine) -> Optional[str]:
    system, processor, version, lacks_avx = machine
    numbers = tuple(map(int, re.findall(r"\d+", version)))
    if processor not in PROCESSORS.get(system, ()):
        names = {("Darwin", "x86_64"): "Intel Macs", ("Windows", "ARM64"): "Windows on ARM"}
        name = names.get((system, processor), f"{system} on {processor}")
        return f"the TensorFlow that it needs is not made for {name}"
    if system == "Darwin" and numbers and numbers < OLDEST_MACOS:
        return f"it needs macOS {OLDEST_MACOS[0]} or newer, and this is {version}"
    if system == "Linux" and numbers < OLDEST_GLIBC:
        here = version or "another C library, such as Alpine's musl"
        return "it needs glibc {}.{} or newer, and this Linux has {}".format(*OLDEST_GLIBC, here)
    if lacks_avx:
        return "TensorFlow needs AVX instructions, and this processor (or virtual machine) has none"
    return None


def describe(*command: object) -> Optional[Python]:
    answer = output_of(*command, "-E", "-s", "-c", DESCRIBE)
    try:
        return Python(*json.loads(answer.splitlines()[-1]))
    except (IndexError, TypeError, ValueError):
        return None


def python_fault(python: Optional[Python], machine: Machine) -> Optional[str]:
    if not python:
        return "does not run"
    if python.version not in VERSIONS:
        return f"is Python {python.version}"
    if not python.is_standard:
        return "is not the standard build of Python"
    if python.processor != machine.processor:
        return f"is made for {python.processor}, and not for {machine.processor}"
    if not python.has_venv:
        return f"lacks its venv module (run: sudo apt install python{python.version}-venv)"
    if python.lacks_compiler:
        return "lacks the C++ compiler or the headers that gensim needs on 3.14 (3.13 needs none)"
    return None


def installed_pythons() -> Iterator[List[str]]:
    """Commands that may start a Python, with the one in use first."""
    yield [sys.executable]
    home = Path(os.path.expanduser("~"))  # noqa: PTH111
    pyenv = Path(os.environ.get("PYENV_ROOT") or home / ".pyenv")
    folders = [*os.get_exec_path(), "/opt/homebrew/bin", *sorted(pyenv.glob("versions/*/bin"))]
    for name in [*(f"python{version}" for version in VERSIONS), "python3", "python"]:
        for folder in folders:
            program = shutil.which(name, path=str(folder))
            if program:
                yield [program]
    if WINDOWS:
        yield from (["py", f"-{version}"] for version in VERSIONS)


def choose_python(asked: Optional[str], machine: Machine) -> Python:
    """The Python that was asked for and no other, or else the first that will do."""
    commands = installed_pythons()
    if asked:
        path = os.path.expanduser(asked)  # noqa: PTH111
        commands = [[path] if shutil.which(path) else shlex.split(path, posix=not WINDOWS)]
    faults = {}
    for command in commands:
        python = describe(*command)
        fault = python_fault(python, machine)
        if not fault:
            return python
        if python or asked:
            faults.setdefault(fault, f"{' '.join(command)} {fault}")
    sys.exit(
        f"The course needs Python {VERSIONS[0]} or {VERSIONS[-1]}, "
        f"but {', and '.join(faults.values())}.\n"
        f"docs/install.md says how to get one and name it. {COLAB}"
    )


def text_of(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.is_file() else ""


def package_records() -> List[Path]:
    site = "Lib/site-packages" if WINDOWS else "lib/python*/site-packages"
    return sorted(VENV.glob(f"{site}/*.dist-info"))


def packages() -> dict:
    """The version of each package in .venv, by its name."""
    return {one.stem.split("-")[0].lower(): one.stem.split("-")[-1] for one in package_records()}


def is_whole(record: Path) -> bool:
    """Did pip finish this package, and are its programs and topmost modules still there?"""
    pattern = r"^((?:\.\./)+(?:bin|Scripts)/[^/,\n]+|(?:\w+/)?\w+\.py),sha"
    files = re.findall(pattern, text_of(record / "RECORD"), re.MULTILINE)
    return (record / "INSTALLER").exists() and all((record.parent / one).exists() for one in files)


def environment_fault(asked: Optional[Python], machine: Machine) -> Optional[str]:
    """Why .venv has to be made again, where installing into it would not mend it."""
    python = describe(PYTHON)
    fault = python_fault(python and python._replace(has_venv=True, lacks_compiler=False), machine)
    if fault:
        return f"its Python {fault}"
    if asked and (asked.home, asked.version) != (python.home, python.version):
        return f"it was made with another Python than {asked.program}"
    if not (PIP.exists() and (VENV / "pyvenv.cfg").exists() and "pip" in packages()):
        return "it was left half made"
    # A program in an environment names its Python by the full path.
    places = b"|".join(re.escape(bytes(place)) for place in (PROGRAMS, PROGRAMS.resolve()))
    if not re.search(b'[!" ](%s)' % places, PIP.read_bytes(), re.IGNORECASE if WINDOWS else 0):
        return "it has been moved or copied"
    damaged = [record.stem for record in package_records() if not is_whole(record)]
    return f"some files of {damaged[0]} are missing" if damaged else None


def remake_environment(python: Python, reason: str) -> None:
    if VENV.exists() or VENV.is_symlink():
        marker = VENV / "pyvenv.cfg"
        is_folder = VENV.is_dir() and VENV.resolve() == VENV
        if not (is_folder and (marker.exists() or all(one.is_dir() for one in VENV.rglob("*")))):
            what = "a link" if VENV.is_symlink() else "not a virtual environment"
            sys.exit(f"{VENV} is {what}, and cannot be used. Move it away, and try again.")
        print(f"Making .venv again, because {reason}.", flush=True)
        # The marker stays, so that a folder that is half emptied is still known for what it is.
        for entry in set(VENV.iterdir()) - {marker}:
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(str(entry))
            else:
                entry.unlink()
    print(f"Setting up .venv with Python {python.version} ({python.program}).", flush=True)
    if subprocess.call([python.program, "-I", "-m", "venv", str(VENV)]):
        sys.exit("Python could not make .venv. Its reason is above.")


def pip(*arguments: str, errors: Optional[int] = None) -> bool:
    command = [str(PYTHON), "-I", "-m", "pip", *arguments]
    return subprocess.call(command, cwd=str(ROOT), stderr=errors) == 0


def get_cpu_torch(*action: str) -> bool:
    """Try pip's own sources, then PyTorch's index, from which nothing but PyTorch is taken."""
    print("Looking for PyTorch's CPU build.", flush=True)
    request = [*action, "--no-deps", f"torch=={pinned_torch()}+cpu"]
    sources = [], ["--index-url", CPU_INDEX, "--timeout", "15", "--retries", "1"]
    return any(pip(*request, *source, errors=subprocess.DEVNULL) for source in sources)


def pinned_torch() -> str:
    return re.search(r"^torch==(\S+)", text_of(ROOT / "constraints.txt"), re.MULTILINE).group(1)


def install_packages(machine: Machine, gpu: bool) -> None:
    # Only on Linux does the ordinary PyTorch bring CUDA with it.
    if machine.system == "Linux" and packages().get("torch", "").split("+")[0] != pinned_torch():
        wanted = gpu or "GPU " not in output_of("nvidia-smi", "--list-gpus")
        if wanted and not get_cpu_torch("install"):
            if gpu:
                refuse_gpu()
            print(
                f"It could not be had from {CPU_INDEX}. Going on with the ordinary build, which "
                "works as well, but brings several GB of CUDA libraries.",
                flush=True,
            )
    extras = ".[dev,cuda]" if gpu else ".[dev]"
    if not pip("install", "--constraint", "constraints.txt", "--editable", extras):
        sys.exit(f"pip could not install the course. Its reason is above. {COLAB}")


def refuse_gpu() -> None:
    sys.exit(
        "TensorFlow's CUDA is safe only beside PyTorch's CPU build, which could not be had from "
        f"{CPU_INDEX}. Check the connection, and try again."
    )


def read_stamp() -> dict:
    try:
        return json.loads(text_of(STAMP))
    except ValueError:
        return {}


def install(asked: Optional[str], gpu: bool) -> None:
    machine = this_machine()
    fault = machine_fault(machine)
    if fault:
        sys.exit(f"The course cannot run on this machine: {fault}.\n{COLAB}")
    if gpu and machine.system != "Linux":
        sys.exit("TensorFlow uses a GPU only on Linux, or on Windows through WSL2. " + COLAB)
    python = choose_python(asked, machine) if asked else None
    stamp = read_stamp()
    gpu = gpu or stamp.get("gpu", False)
    recipe = text_of(ROOT / "pyproject.toml") + text_of(ROOT / "constraints.txt")
    wanted = {"recipe": hashlib.sha256(recipe.encode()).hexdigest(), "gpu": gpu}

    fault = environment_fault(python, machine)
    if not fault and gpu and not packages().get("torch", "+cpu").endswith("+cpu"):
        if not get_cpu_torch("install", "--dry-run"):  # before giving up one that works
            refuse_gpu()
        fault = "its PyTorch has a CUDA that would clash with TensorFlow's"
        python = python or describe(PYTHON)
    if fault:
        remake_environment(python or choose_python(None, machine), fault)
    elif wanted.items() <= stamp.items() and set(stamp["packages"]) <= set(packages()):
        return
    install_packages(machine, gpu)
    STAMP.write_text(json.dumps(dict(wanted, packages=sorted(packages()))))
    print(f"Installed. This opens the lessons: {PROGRAMS.relative_to(ROOT) / 'aac'} lab")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", help="the Python to use (default: PYTHON, or any that suits)")
    parser.add_argument("--gpu", action="store_true", help="let TensorFlow use an NVIDIA card")
    options = parser.parse_args()
    try:
        install(options.python or os.environ.get("PYTHON"), options.gpu)
    except OSError as error:
        sys.exit(f"Could not set up .venv ({error}). Close any program that uses it, and retry.")
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command to go on.")


if __name__ == "__main__":
    main()
