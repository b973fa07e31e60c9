"""`--code FILE.py`: a user's own parts and presets, and the function that makes embeddings.

A saved model holds no code, so nothing runs but the file that the user names.
"""

import argparse
import runpy
import sys
import traceback
from typing import Any

from aac_helpers.errors import AacError
from aac_helpers.store.paths import as_path, check_file


def add_code_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--code",
        metavar="FILE.py",
        help="a file of yours to run first. It may add to ENCODERS, DECODERS and PRESETS, and "
        "define `features`, the function that makes embeddings",
    )


def run_code(given: str | None) -> Any:
    """Run the file, if there is one, and return its `features`, if it has any."""
    if given is None:
        return None
    from aac_helpers.keras_startup import import_keras

    check_file(path := as_path(given).absolute())
    import_keras()  # with our settings, before the file does it without them
    sys.path.append(str(path.parent))  # so that it can import the files beside it
    try:
        return runpy.run_path(str(path), run_name=path.stem).get("features")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = "".join([f", line {one.lineno}" for one in frames if one.filename == str(path)][-1:])
        raise AacError(f"{given}{line}: {type(error).__name__}: {error}") from error
