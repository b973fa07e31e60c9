"""Check the install, GPU, Java, data and disk, and give the fix for each fault."""

import argparse

from aac_helpers.cli.printing import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It downloads nothing, and exits with 1 only for a fault that stops the course."


def run(options: argparse.Namespace) -> int:
    from aac_helpers.cli.checks import examine

    faults = 0
    for level, topic, text in examine():
        print(printable(f"{level:6}{topic:12}{text}"), flush=True)
        faults += level == "fault"
    print("\nFix each fault, the first one first." if faults else "\nThe course can run.")
    return min(faults, 1)
