"""`aac demo` on both CPU profiles, and the start-up times."""

import sys

from benchmarks._timing import AAC, run_command


def main():
    for command in ([sys.executable, "-c", "import aac_helpers"], [AAC, "--help"]):
        print(f"{command[-1]}: {sorted(run_command(*command)[1] for _ in range(5))[2]:.2f} s")
    for profile in ("builtin", "laptop"):
        output, seconds, memory = run_command(AAC, "demo", "--profile", profile, "--json")
        print(f"{output.strip()}\n{seconds:.0f} s in all, {memory:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
