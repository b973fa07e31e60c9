"""A class runs `aac fetch` at once, behind one address, against one rate-limited server.

A loopback server stands in for Zenodo and GitHub together. It serves the real files, and the
stand-in checkpoint of `AAC_TEST_DATA` as the default tagger. Every request counts, refusals and
redirects too. S-BERT has a host of its own, so the students find it already here.
"""

import argparse
import os

from aac_helpers.cli.bundle import laptop_names
from aac_helpers.events.loading import PUBLISHED
from aac_helpers.store.downloads import fetch_all
from aac_helpers.store.paths import as_path
from tests.classroom import run_class


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--limit", type=int, default=60, help="requests in a window, from them all")
    parser.add_argument("--window", type=float, default=60, help="in seconds")
    options = parser.parse_args()
    paths = dict(zip(laptop_names(), fetch_all(laptop_names()), strict=True))
    paths[PUBLISHED["mn04"]] = (
        as_path(os.environ["AAC_TEST_DATA"]) / "efficientat/mn04_as.stand-in.pt"
    )
    files = {name: path.read_bytes() for name, path in paths.items()}
    for name, value in run_class(files, options.students, options.limit, options.window).items():
        print(f"{name}: {value}")


if __name__ == "__main__":
    main()
