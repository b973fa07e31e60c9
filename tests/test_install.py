"""`make course` on a new machine, a wrong one, and one where it went wrong before."""

import ast
import importlib.metadata
import json
import os
import platform
import shutil
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tests.lessons.reading import ROOT
from tests.stand_in_project import stand_in_project, write_program
from tools import install
from tools.install import Machine

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="stands in for others on Linux")
CPU_BUILD, CUDA_BUILD = {"course-1", "torch-2.0+cpu"}, {"course-1", "torch-2.0", "torch_cuda-1"}
LINUX = Machine("Linux", "x86_64", "2.36", False)


@pytest.fixture
def project(tmp_path):
    with stand_in_project(tmp_path) as project:
        yield project


def pretend_python(path, version, **faults):
    sound = install.Python(str(path), str(path.parent), version, True, "x86_64", True, False)
    answer = json.dumps(sound._replace(**faults))
    path.unlink(missing_ok=True)
    return write_program(path, f"echo '{answer}'")


def test_it_installs_once_and_then_only_what_has_changed(project):
    project.make()
    assert project.packages == CPU_BUILD
    (project.venv / "mine").touch()
    assert ".venv with" not in project.make("PYTHON=python3") and project.requests == []

    (project.venv / ".ready").write_text("")  # as 0.2.1 left it
    assert "Installed" in project.make()
    (project.folder / "constraints.txt").write_text("torch==2.0\nother==1\n")
    assert "Installed" in project.make()
    for folder in list(project.venv.glob("lib/*/site-packages/torch*")):
        shutil.rmtree(folder)
    project.make()
    assert project.packages == CPU_BUILD and (project.venv / "mine").exists()


def test_a_failed_3_15_environment_does_not_defeat_a_named_python(project):
    pretend_python(project.venv / "bin/python", "3.15")
    write_program(project.venv / "bin/pip", "exit 1")
    (project.venv / "pyvenv.cfg").touch()
    assert "its Python is Python 3.15" in project.make(f"PYTHON={sys._base_executable}")


def test_a_moved_or_damaged_environment_is_made_again(project):
    project.make()
    project.folder = project.folder.rename(project.top / "déplacé")
    assert "moved" in project.make()
    shutil.rmtree(next(project.venv.glob("lib/*/site-packages/torch")))
    assert "files of torch" in project.make()
    assert "Installed" not in project.make()


def test_a_folder_or_link_that_is_not_ours_is_never_emptied(project):
    project.venv.mkdir()
    (project.venv / "thesis.txt").touch()
    assert "not a virtual environment" in project.make(succeeds=False)
    (project.venv / "pyvenv.cfg").touch()
    elsewhere = project.venv.rename(project.top / "elsewhere")
    project.venv.symlink_to(elsewhere)
    assert "a link" in project.make(succeeds=False)
    assert (elsewhere / "thesis.txt").exists()


def test_a_named_python_that_will_not_do_is_never_replaced_by_another(project):
    too_new = pretend_python(project.top / "new python", "3.15")
    assert "is Python 3.15" in project.make(f"PYTHON={too_new}", succeeds=False)
    assert "absent does not run" in project.make("PYTHON=absent", succeeds=False)
    assert not project.venv.exists()


def test_a_cpu_build_in_pips_own_sources_needs_no_other_host(project):
    project.settings["PIP_FIND_LINKS"] = str(project.top / "cpu/torch")
    project.make()
    assert project.packages == CPU_BUILD
    assert not [path for path in project.requests if path.startswith("/cpu")]


def test_without_a_cpu_build_it_goes_on_but_never_mixes_two_cudas(project):
    shutil.rmtree(project.top / "cpu")
    assert "safe only beside" in project.make("GPU=1", succeeds=False)
    assert "Going on with the ordinary build" in project.make()
    assert "safe only beside" in project.make("GPU=1", succeeds=False)
    assert project.packages == CUDA_BUILD


def test_a_card_gets_pytorchs_cuda_or_tensorflows_and_the_choice_is_kept(project):
    write_program(project.top / "bin/nvidia-smi", "echo 'GPU 0: a card'")
    project.make()
    assert project.packages == CUDA_BUILD
    project.make("GPU=1")
    assert "Installed" not in project.make()
    assert project.packages == CPU_BUILD | {"tensorflow_cuda-1"}


def test_the_first_python_that_suits_is_found_and_the_others_are_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(pretend_python(tmp_path / "python3", "3.15")))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PYENV_ROOT", str(tmp_path))
    pretend_python(tmp_path / "python3.14", "3.14", is_standard=False)
    pretend_python(tmp_path / "versions/3.14.1/bin/python3.14", "3.14", lacks_compiler=True)
    pretend_python(tmp_path / "python3.13", "3.13", has_venv=False)
    pretend_python(tmp_path / "python", "3.13", processor="32 bits")
    said = r"(?s)3\.15.*standard.*compiler.*python3\.13-venv.*32 bits.*Colab"
    with pytest.raises(SystemExit, match=said):
        install.choose_python(None, LINUX)
    good = pretend_python(tmp_path / "versions/3.13.1/bin/python3.13", "3.13")
    assert install.choose_python(None, LINUX).program == str(good)


@pytest.mark.parametrize(
    ("machine", "said"),
    [
        (Machine("Darwin", "x86_64", "15.1", False), "Intel Macs"),
        (Machine("Darwin", "arm64", "13.7.1", False), "macOS 14"),
        (Machine("Windows", "ARM64", "", True), "Windows on ARM"),
        (Machine("Windows", "x86", "", False), "Windows on x86"),
        (Machine("Linux", "armv7l", "2.36", False), "armv7l"),
        (Machine("Linux", "x86_64", "2.27", False), "glibc 2.28"),
        (Machine("Linux", "x86_64", "", False), "musl"),
        (Machine("Linux", "x86_64", "2.36", True), "AVX"),
        (Machine("FreeBSD", "amd64", "", False), "FreeBSD"),
    ],
)
def test_a_machine_that_cannot_run_it_is_sent_to_colab_at_once(monkeypatch, machine, said):
    monkeypatch.setattr(install, "this_machine", lambda: machine)
    monkeypatch.setattr(install, "subprocess", None)  # nothing may be started
    with pytest.raises(SystemExit, match=f"{said}.*\n.*Colab"):
        install.install(None, gpu=False)


def test_the_oldest_machines_that_have_wheels_are_let_in():
    machines = [("Linux", "aarch64", "2.28"), ("Darwin", "arm64", "14.0"), ("Windows", "AMD64", "")]
    assert {install.machine_fault(Machine(*one, False)) for one in machines} == {None}


def test_an_intel_python_on_apple_silicon_is_blamed_and_not_the_mac(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    answers = {"sw_vers": "26.1", "sysctl": "1"}
    monkeypatch.setattr(install, "output_of", lambda name, *_: answers[os.path.split(name)[1]])
    mac = install.this_machine()
    python = install.Python("", "", "3.14", True, "x86_64", True, False)
    assert not install.machine_fault(mac) and "not for arm64" in install.python_fault(python, mac)


@pytest.mark.parametrize(
    ("listed", "lacks"),
    [("flags\t: sse4_2 avx", False), ("flags\t: sse4_2", True), ("Features\t: asimd", False)],
)
def test_avx_is_read_from_the_processors_flags(monkeypatch, listed, lacks):
    monkeypatch.setattr(install, "text_of", lambda _: f"processor\t: 0\n{listed}\n")
    assert install.this_machine().lacks_avx == lacks


def test_the_script_is_python_3_6_and_agrees_with_the_metadata():
    ast.parse((ROOT / "tools/install.py").read_text(), feature_version=(3, 6))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    every = [f"3.{minor}" for minor in range(20)]
    assert set(SpecifierSet(project["requires-python"]).filter(every)) == set(install.VERSIONS)
    assert (ROOT / ".python-version").read_text().strip() == install.VERSIONS[0]


def test_only_python_3_14_is_asked_for_a_compiler(monkeypatch, tmp_path):
    assert not install.describe(sys.executable).lacks_compiler
    monkeypatch.setenv("PATH", str(tmp_path))
    assert install.describe(sys.executable).lacks_compiler == (sys.version_info >= (3, 14))


@pytest.mark.parametrize("version", [f"{minor}.0" for minor in install.VERSIONS])
def test_every_pin_admits_every_python_that_we_do(version):
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    refusing = [
        pin.name
        for pin in pins
        if not pin.marker or pin.marker.evaluate({"python_version": version.rpartition(".")[0]})
        for package in importlib.metadata.distributions(name=pin.name)
        if package.version in pin.specifier
        and version not in SpecifierSet(package.metadata.get("Requires-Python", ""))
    ]
    assert refusing == []
