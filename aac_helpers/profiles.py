"""The three profiles: one setting that picks the data for every lesson and command."""

import os
from dataclasses import dataclass
from functools import cached_property

from aac_helpers.corpora.clotho import clotho, clotho_captions
from aac_helpers.corpora.corpus import Corpus
from aac_helpers.corpora.scenes import esc10_scenes, synthesised_scenes
from aac_helpers.errors import check_choice
from aac_helpers.events.loading import DEFAULT, chosen_tagger, files_needed, load_tagger
from aac_helpers.events.tagger import Tagger
from aac_helpers.store.downloads import host_troubles, names_under

PROFILES = {
    "builtin": "sounds from our own synthesiser, mixed into scenes with generated captions",
    "laptop": "real recordings (the ESC-10 data set) mixed into scenes with generated captions, "
    "and captions written by people (the Clotho data set)",
    "full": "Clotho's recordings and captions (7 GB; the log-Mel presets need a GPU)",
}
DEFAULT_TAGGERS = {"laptop": DEFAULT, "full": "mn10"}
_LAPTOP_FILES = ("esc10/0", "clotho/clotho_captions")
_QUICK_TRAIN_SCENES = 240


@dataclass(frozen=True)
class Profile:
    """A choice of data, and the reason for it."""

    name: str
    reason: str

    @property
    def quick(self) -> bool:
        """Whether `AAC_QUICK=1` asks for token training, as the tests do."""
        return os.environ.get("AAC_QUICK") == "1"

    @property
    def banner(self) -> str:
        quick = " AAC_QUICK cuts training short, so expect poor captions." if self.quick else ""
        return f"Profile {self.name}: {PROFILES[self.name]}. {self.reason}{quick}"

    def scenes(self, **options: int) -> Corpus:
        """Scenes with known events. `train_scenes` and `seed` go to the scene maker."""
        if self.quick:
            options["train_scenes"] = _QUICK_TRAIN_SCENES
        return (synthesised_scenes if self.name == "builtin" else esc10_scenes)(**options)

    @cached_property
    def corpus(self) -> Corpus:
        """The captioned audio to train on."""
        return clotho() if self.name == "full" else self.scenes()

    @cached_property
    def tagger(self) -> Tagger:
        """The built-in one on `builtin`. Else `AAC_TAGGER`, the mirror's, or the profile's own."""
        if self.name == "builtin":
            return load_tagger("builtin")
        return load_tagger(chosen_tagger(default=DEFAULT_TAGGERS[self.name]))

    @property
    def text_name(self) -> str:
        """What to call `captions` in a title or beside a score."""
        return "generated scene captions" if self.name == "builtin" else "Clotho"

    def captions(self, split: str) -> dict[str, tuple[str, ...]]:
        """Text to study, as five captions by clip name. It needs no audio."""
        if self.name == "builtin":
            return {clip.name: clip.captions for clip in self.corpus.split(split)}
        return clotho_captions(split)


def choose_profile(name: str | None = None, *, needs_tagger: bool = False) -> Profile:
    """The profile `name`, or else `AAC_PROFILE`, or else the best that can be had.

    A profile that was asked for is never swapped for another: a file that it lacks is an error.
    """
    if asked := name or os.environ.get("AAC_PROFILE"):
        check_choice("profile", asked, PROFILES)
        why = "It was asked for by name." if name else "The AAC_PROFILE setting asks for it."
        return Profile(asked, why)
    files = names_under(*_LAPTOP_FILES) + (files_needed() if needs_tagger else [])
    troubles = host_troubles(files)
    told = "; ".join(f"{host} {trouble.text}" for host, trouble in troubles.items())
    if not all(trouble.passing for trouble in troubles.values()):
        return Profile("builtin", f"The laptop profile needs downloads, but {told}.")
    if troubles:
        return Profile("laptop", f"Expect a wait for its downloads, since {told}.")
    return Profile("laptop", "Its files are here or can be downloaded.")
