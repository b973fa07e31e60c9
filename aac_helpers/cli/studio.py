"""Open the studio in a browser: pick, upload or record a sound, and see its caption."""

import argparse
from pathlib import Path

from aac_helpers.cli.own_code import add_code_option
from aac_helpers.cli.printing import tell
from aac_helpers.errors import AacError
from aac_helpers.store.paths import as_path, check_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="DIR",
        help="a saved model to offer beside the ready captioner (may be repeated)",
    )
    add_code_option(parser)
    parser.add_argument("--tagger", help="as for `aac caption` (default: AAC_TAGGER, or mn04)")
    parser.add_argument("--profile", help="builtin, laptop or full (default: AAC_PROFILE, or auto)")
    parser.add_argument("--port", type=int, default=8866, help="default: 8866, or the next free")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(options: argparse.Namespace) -> None:
    from aac_helpers.events.loading import load_tagger
    from aac_helpers.profiles import choose_profile
    from aac_helpers.worker import stop_worker

    if not 0 < options.port < 65_536:
        raise AacError(f"The port must be from 1 to 65535, not {options.port}.")
    for folder in options.model:
        if not (as_path(folder) / "model.json").is_file():
            raise AacError(f"{folder}: not the folder of a saved model.")
    if options.code and not options.model:
        raise AacError("The ready captioner needs no --code. Name your own with --model.")
    if options.code:
        check_file(as_path(options.code))
    profile = choose_profile(options.profile, needs_tagger=not options.tagger)
    tell(profile.banner)
    # Downloads happen now, since a terminal can show their progress and the page cannot.
    if (options.tagger or profile.name) != "builtin":
        load_tagger(options.tagger)
        stop_worker()
    profile.corpus.split("validation")
    from aac_helpers.cli.voila_server import serve

    arguments = (str(Path.cwd()), profile.name, options.model, options.tagger, options.code)
    serve(arguments, port=options.port, open_browser=not options.no_browser)
