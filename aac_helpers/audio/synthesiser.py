"""Make everyday sounds from simple physics, so that lessons need no recordings."""

import zlib
from collections.abc import Callable
from numbers import Integral, Real

import numpy as np
from numpy.typing import NDArray

from aac_helpers.audio import sounds
from aac_helpers.audio.signals import Signal, fade, timeline
from aac_helpers.errors import AacError, check_choice

MIN_SECONDS = 0.5
MAX_SECONDS = 60.0
PEAK = 0.5

_RECIPES: dict[str, tuple[str, Callable[[np.random.Generator, Signal], Signal]]] = {
    "siren": ("Siren", sounds.siren),
    "bell": ("Bell", sounds.bell),
    "beeps": ("Beep, bleep", sounds.beeps),
    "knocking": ("Knock", sounds.knocking),
    "rain": ("Rain", sounds.rain),
    "wind": ("Wind", sounds.wind),
    "birdsong": ("Bird vocalization, bird call, bird song", sounds.birdsong),
    "engine": ("Engine", sounds.engine),
    "clock": ("Tick-tock", sounds.clock),
    "footsteps": ("Walk, footsteps", sounds.footsteps),
    "telephone": ("Telephone bell ringing", sounds.telephone),
    "horn": ("Vehicle horn, car horn, honking", sounds.horn),
    "crickets": ("Cricket", sounds.crickets),
    "guitar": ("Guitar", sounds.guitar),
}

#: The sounds that `synthesise` makes, each with its name among AudioSet's classes.
KINDS: dict[str, str] = {kind: label for kind, (label, _) in _RECIPES.items()}


def synthesise(kind: str, seconds: float = 3.0, *, seed: int = 0) -> NDArray[np.float32]:
    """Return `seconds` of one of the `KINDS`, as mono 44.1 kHz audio with a peak of 0.5.

    The seed picks the pitch, tempo, timbre and room. The sound starts at once and goes on to the
    end, apart from the short pauses that belong to it, such as those between ticks.
    """
    check_choice("kind of sound", kind, KINDS)
    if not isinstance(seconds, Real) or not MIN_SECONDS <= seconds <= MAX_SECONDS:
        raise AacError(
            f"Cannot synthesise {seconds!r} seconds. "
            f"Give a number from {MIN_SECONDS:g} to {MAX_SECONDS:g}."
        )
    if not isinstance(seed, Integral) or seed < 0:
        raise AacError(f"Cannot use {seed!r} as a seed. Give a whole number, 0 or more.")

    # Without the name, kinds that share a seed would all be high or all be low together.
    rng = np.random.default_rng([zlib.crc32(kind.encode()), seed])
    _, recipe = _RECIPES[kind]
    sound = fade(recipe(rng, timeline(float(seconds))), 0.002, 0.02)
    return (sound / np.abs(sound).max() * PEAK).astype(np.float32, copy=False)
