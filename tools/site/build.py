"""Build the course as a static site, with each lesson's slides."""

import argparse
import shutil
import tempfile
from pathlib import Path

import nbformat
from reference import reference_page
from slides import as_slides
from sphinx.cmd.build import build_main

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
OTHER_PAGES = [
    "data/README.md",
    "aac_helpers/models/ready-captioner/README.md",
    "CHANGELOG.md",
    "NOTICE.md",
]


def contents(caption: str, *pages: str) -> str:
    listed = "\n".join(pages)
    return f"\n```{{toctree}}\n:caption: {caption}\n:hidden:\n:glob:\n\n{listed}\n```\n"


def stage(site: Path, decks: Path) -> None:
    """Copy the pages to where their links expect each other."""
    shutil.copytree(ROOT / "docs", site / "docs")
    for name in OTHER_PAGES:
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, site / name)
    (site / "reference.md").write_text(reference_page(), "utf-8")
    home = (ROOT / "README.md").read_text("utf-8") + contents("Lessons", "notebooks/*")
    home += contents("Manual", "docs/install", "docs/*", "reference", *OTHER_PAGES)
    (site / "index.md").write_text(home, "utf-8")
    (decks / "index.md").write_text("# Slides\n" + contents("Lessons", "*"), "utf-8")

    (site / "notebooks").mkdir()
    for path in LESSONS:
        lesson = nbformat.read(path, as_version=4)
        nbformat.write(as_slides(lesson), decks / path.name)
        lesson.cells = [one for one in lesson.cells if "colab" not in one.metadata.get("tags", [])]
        link = f'<a href="../slides/{path.stem}.html">This lesson as slides</a>'
        lesson.cells[0].source += f"\n\n{link}"
        nbformat.write(lesson, site / "notebooks" / path.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        site, decks = Path(scratch, "site"), Path(scratch, "decks")
        decks.mkdir()
        stage(site, decks)
        for builder, source, out in (
            ("html", site, folder),
            ("revealjs", decks, folder / "slides"),
        ):
            options = ["-qW", "-b", builder, "-c", HERE, "-d", f"{source}-trees/doctrees"]
            if status := build_main([str(one) for one in (*options, source, out)]):
                raise SystemExit(status)
    shutil.copy(ROOT / "LICENSE", folder)  # the texts that NOTICE.md names
    shutil.copytree(ROOT / "LICENSES", folder / "LICENSES", dirs_exist_ok=True)
    print(f"Open {folder / 'index.html'}")


if __name__ == "__main__":
    main()
