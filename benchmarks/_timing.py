import os
import subprocess
import sys
import time
from pathlib import Path

AAC = Path(sys.executable).with_name("aac")


def other_taggers(scratch):
    """Checkpoints of the published taggers that we cannot have. Their weights are random."""
    from tests.random_taggers import random_weights, write_checkpoint, write_random_cnn14

    return {
        "mn10": write_checkpoint(scratch / "mn10.pt", random_weights(1.0)),
        "PANNs": write_random_cnn14(scratch / "cnn14.pth"),
    }


def timed(function):
    """The result of a call, and its seconds."""
    started = time.perf_counter()
    result = function()
    return result, time.perf_counter() - started


def run_command(*command):
    """A command's output, its seconds, and its peak memory in GB (Linux)."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return output, time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9
