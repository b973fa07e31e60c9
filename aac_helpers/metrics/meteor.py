"""pycocoevalcap's METEOR jar, in a Java process that stays warm: starting it takes seconds.

Denkowski and Lavie (2014), "Meteor universal: language specific translation evaluation for any
target language".

    METEOR = (1 - 0.6 * (runs / matches) ** 0.2) * P * R / (0.85 * P + 0.15 * R)

P and R are the weighted precision and recall of words that match exactly, by stem, as synonyms or
as paraphrases. A run is a stretch of matches that are in the same order in both captions.

That package's own wrapper waits for ever on a process that has failed, so this one replaces it.
"""

import atexit
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import IO, cast

import numpy as np
import pycocoevalcap.meteor.meteor

from aac_helpers.arrays import Floats
from aac_helpers.errors import AacError
from aac_helpers.metrics.java import LOCALE_OPTIONS, complaint, find_java

JAR = Path(pycocoevalcap.meteor.meteor.__file__).with_name("meteor-1.5.jar")
SILENCE_SECONDS = 120.0

# Columns of the jar's counts: words in the candidate and the reference, and runs of matches.
_LENGTHS, _CHUNKS, _MATCHED = slice(0, 2), 20, slice(21, 23)


def meteor_counts(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> Floats:
    """Align each candidate with its best reference. Tokenised text has no newline or `|||`."""
    pairs = zip(candidates, references, strict=True)
    questions = [" ||| ".join(["SCORE", *some, candidate]) for candidate, some in pairs]
    counts = _ask(questions, answers=len(questions))
    # When the jar adds clips up, it does not count a perfect match as a fragment.
    all_matched = (counts[:, _MATCHED] == counts[:, _LENGTHS]).all(axis=1)
    counts[all_matched & (counts[:, _CHUNKS] == 1), _CHUNKS] = 0
    return counts


def meteor_formula(rows: Floats) -> Floats:
    """METEOR of each row of counts."""
    question = " ||| ".join(["EVAL", *(" ".join(map(str, row)) for row in rows.tolist())])
    return _ask([question], answers=len(rows) + 1)[:-1, 0]  # the last is for all rows together


@atexit.register
def stop_meteor() -> None:
    """Free the Java process's memory. The next call starts another."""
    while _running:
        process = _running.pop().process
        process.kill()
        process.wait()
        with suppress(OSError):  # it may hold questions that can no longer be sent
            cast(IO[str], process.stdin).close()


class _Jar:
    """The process. Threads do its reading and writing, so that the caller can give up waiting."""

    def __init__(self) -> None:
        options = ["-", "-", "-stdio", "-l", "en", "-norm"]
        self.process = subprocess.Popen(
            [find_java(), "-Xmx2G", *LOCALE_OPTIONS, "-jar", str(JAR), *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # so that interrupting another cell does not end it
        )
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        Thread(target=self._read, args=(self.process.stdout,), daemon=True).start()

    def ask(self, questions: Sequence[str], answers: int) -> Floats:
        Thread(target=self._write, args=(self.process.stdin, questions), daemon=True).start()
        rows: list[list[float]] = []
        messages = ""
        while len(rows) < answers:
            try:
                line = self._lines.get(timeout=SILENCE_SECONDS)
            except Empty:
                line, messages = None, messages or f"silent for {SILENCE_SECONDS:g} s"
            if line is None:
                raise AacError(
                    f"Java failed ({complaint(messages)}). "
                    "Free 2 GB of memory, or set AAC_JAVA to another Java."
                )
            try:
                rows.append([float(word) for word in line.strip().split(" ")])
            except ValueError:  # a warning, or the reason why it is about to stop
                messages += line
        return np.array(rows)

    def _read(self, pipe: IO[str]) -> None:
        with pipe:
            for line in pipe:
                self._lines.put(line)
        self._lines.put(None)

    def _write(self, pipe: IO[str], questions: Sequence[str]) -> None:
        with suppress(OSError, ValueError):  # a dead process is noticed by the reader
            print(*questions, sep="\n", file=pipe, flush=True)


_running: list[_Jar] = []
_turn = Lock()


def _ask(questions: Sequence[str], answers: int) -> Floats:
    with _turn:
        if not _running or _running[0].process.poll() is not None:
            stop_meteor()
            _running.append(_Jar())
        try:
            return _running[0].ask(questions, answers)
        except BaseException:  # also Ctrl-C: answers left in the pipe would go to the next caller
            stop_meteor()
            raise
