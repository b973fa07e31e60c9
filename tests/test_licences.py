"""The wheel says on what terms each of its parts may be used."""

import email
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.licenses import canonicalize_license_expression

from tests.lessons.reading import ROOT


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("wheel"))
    (built,) = WheelBuilder(str(ROOT)).build(directory=folder, versions=["standard"])
    with zipfile.ZipFile(built) as archive:
        yield zipfile.Path(archive)


@pytest.fixture
def record(wheel):
    return next(one for one in wheel.iterdir() if one.name.endswith(".dist-info"))


def test_each_licence_in_the_metadata_has_its_text_in_the_wheel(record):
    metadata = email.message_from_string((record / "METADATA").read_text("utf-8"))
    names = canonicalize_license_expression(metadata["License-Expression"]).split(" AND ")
    said = {
        "MIT": "the aac-helpers authors\n\nPermission is hereby granted",
        "CC-BY-4.0": "Attribution 4.0 International Public License",
        "CC-BY-SA-4.0": "Attribution-ShareAlike 4.0 International Public",
        "LicenseRef-NonCommercial-Academic": "non-commercial, academic purposes only",
    }
    assert set(names) == set(said) and metadata["Author"] == "the aac-helpers authors"
    for name in names:
        path = "LICENSE" if name == "MIT" else f"LICENSES/{name}.txt"
        assert path in metadata.get_all("License-File")
        assert said[name] in (record / "licenses" / path).read_text("utf-8")


def test_the_notice_covers_the_shipped_models_and_the_ontology(wheel, record):
    rows = (record / "licenses/NOTICE.md").read_text("utf-8").splitlines()
    models = {one.name for one in (wheel / "aac_helpers/models").iterdir()}
    for name in models - {"builtin-tagger.weights.h5"}:  # which learnt only from our own sounds
        assert any(f"models/{name}" in row and "Non-commercial" in row for row in rows), name
    assert any("model.json" in row and "CC BY-SA 4.0" in row for row in rows)
    card = (wheel / "aac_helpers/models/ready-captioner/README.md").read_text("utf-8")
    assert "non-commercial, academic" in card and "CC BY-SA 4.0" in card
