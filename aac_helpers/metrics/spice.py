"""pycocoevalcap's SPICE jar, with its parser in our cache and a Java that can run it.

Anderson et al. (2016), "SPICE: semantic propositional image caption evaluation".

    SPICE = 2 * P * R / (P + R)

P and R are the precision and recall of the candidate's objects, attributes and relations, against
those of all the references.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pycocoevalcap.spice

from aac_helpers.errors import AacError
from aac_helpers.metrics.java import LOCALE_OPTIONS, SPICE_VERSIONS, complaint, find_java
from aac_helpers.metrics.language import check_english
from aac_helpers.metrics.tokens import tokenised
from aac_helpers.store.cache import cache_folder
from aac_helpers.store.downloads import BUNDLE_CREDITS, absent, fetch, in_mirror, unreachable_hosts
from aac_helpers.store.unpacking import unpack
from aac_helpers.store.writing import sole_writer

JAR = Path(pycocoevalcap.spice.__file__).with_name("spice-1.0.jar")
PARSER = "stanford-corenlp-full-2015-12-09"
PARSER_JARS = ("stanford-corenlp-3.6.0.jar", "stanford-corenlp-3.6.0-models.jar")
ARCHIVE = f"corenlp/{PARSER}.zip"
START_SECONDS = 300.0
SECONDS_PER_CAPTION = 1.0


@dataclass(frozen=True)
class SpiceClip:
    """One clip's F-score, and whether each tuple, such as `("rain", "heavy")`, was matched."""

    score: float
    precision: float
    recall: float
    candidate_tuples: dict[tuple[str, ...], bool]
    reference_tuples: dict[tuple[str, ...], bool]


def why_no_spice() -> str | None:
    """What keeps SPICE from running here, with the fix, or None. This downloads nothing."""
    try:
        find_java(SPICE_VERSIONS)
        _check_not_offline()
        _check_parser_is_whole()
        if not has_parser() and (hosts := unreachable_hosts([ARCHIVE])):
            raise AacError(f"Needs its parser, but {hosts[0]}. Or put it in AAC_MIRROR/{ARCHIVE}.")
    except AacError as error:
        return str(error)
    return None


def spice_details(
    candidates: Sequence[str], references: Sequence[Sequence[str]]
) -> list[SpiceClip]:
    """Run SPICE on one candidate per clip. The first call downloads its parser (385 MB)."""
    written, wanted = tokenised(candidates, references)
    check_english(references)
    java = find_java(SPICE_VERSIONS)  # first, since without it the download would be wasted
    _check_not_offline()
    class_path = os.pathsep.join(map(str, [JAR, *parser_jars()]))  # JAR names its other libraries
    items = [{"image_id": n, "test": one, "refs": wanted[n]} for n, one in enumerate(written)]
    seconds = START_SECONDS + SECONDS_PER_CAPTION * (len(written) + sum(map(len, wanted)))
    # No -cache: the library behind it is reported to fail on Apple Silicon.
    command = [java, "-Xmx8G", *LOCALE_OPTIONS, "-cp", class_path, "edu.anu.spice.SpiceScorer"]
    command += ["in.json", "-out", "out.json", "-detailed", "-subset", "-silent"]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "in.json").write_text(json.dumps(items), encoding="utf-8")
        try:
            subprocess.run(command, cwd=scratch, capture_output=True, timeout=seconds, check=True)
            results = json.loads(Path(scratch, "out.json").read_text(encoding="utf-8"))
            by_clip = {result["image_id"]: result for result in results}
            return [_read_clip(by_clip[n]) for n in range(len(items))]
        except subprocess.CalledProcessError as error:
            cause = complaint(error.stderr.decode(errors="replace"))
        except subprocess.TimeoutExpired:
            cause = f"unfinished after {seconds:g} s"
        except (OSError, ValueError, LookupError, TypeError):
            cause = "its results are missing or incomplete"
    raise AacError(f"Java failed ({cause}). Free 8 GB of memory, or set AAC_JAVA to a Java 8.")


def _read_clip(result: dict[str, Any]) -> SpiceClip:
    score, precision, recall = (float(result["scores"]["All"][key]) for key in ("f", "pr", "re"))
    written, wanted = (
        {tuple(one["tuple"]): one["truth_value"] for one in result[key]}
        for key in ("test_tuples", "ref_tuples")
    )
    return SpiceClip(score, precision, recall, written, wanted)


def _parser_folder() -> Path:
    return (in_mirror(f"corenlp/{PARSER}") or cache_folder("corenlp") / PARSER).absolute()


def has_parser() -> bool:
    """Whether the parser is here, packed or not."""
    return _parser_folder().exists() or not absent([ARCHIVE])


def _check_not_offline() -> None:
    if in_mirror(BUNDLE_CREDITS) and not has_parser():
        raise AacError(
            "Needs its parser, which the bundle in AAC_MIRROR lacks. "
            "With a connection, run: aac fetch spice"
        )


def _check_parser_is_whole() -> None:
    folder = _parser_folder()
    lacking = [name for name in PARSER_JARS if not (folder / name).is_file()]
    if folder.exists() and lacking:
        raise AacError(f"{folder}: lacks {' and '.join(lacking)}. Delete it, or fill it in.")


def parser_jars() -> list[Path]:
    """The parser's files, downloaded and unpacked if need be."""
    _check_parser_is_whole()
    folder = _parser_folder()
    if not folder.exists():
        with sole_writer(folder):
            if not folder.exists():  # another process may have done it while we waited
                unpack(fetch(ARCHIVE), folder, PARSER_JARS)
    return [folder / name for name in PARSER_JARS]
