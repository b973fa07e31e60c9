"""Making clean label probabilities look like a real tagger's, mistakes included."""

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.inputs.labels import LabelSettings

# AudioSet's commonest classes, which a tagger falls back on when it is unsure.
_USUAL_GUESSES = {
    "Speech": 0.07,
    "Music": 0.05,
    "Vehicle": 0.06,
    "Animal": 0.04,
    "Silence": 0.03,
    "Inside, small room": 0.04,
    "Outside, rural or natural": 0.02,
    "Outside, urban or manmade": 0.02,
}


class TaggerNoise:
    def __init__(self, settings: LabelSettings) -> None:
        pairs = [(parent, child) for child, up in enumerate(settings.broader) for parent in up]
        parents, self._children = np.array(sorted(pairs)).T
        self._parents, self._first_child = np.unique(parents, return_index=True)
        self._usual = np.array([_USUAL_GUESSES.get(label, 0) for label in settings.labels])

    def __call__(self, clean: Floats, others: Floats, rng: np.random.Generator) -> Floats:
        """Spoil (clips, classes) probabilities. `others` are those of unrelated clips."""
        each = (len(clean), 1)
        # It hears something that is not there: mostly faintly, sometimes above the truth.
        heard = np.maximum(clean, others * rng.exponential(0.25, each) * (rng.random(each) < 0.6))
        # It names the family along with the member, and is often surer of the family.
        family = np.maximum.reduceat(heard[:, self._children], self._first_child, axis=1)
        family *= rng.uniform(0, 1.2, family.shape)
        heard[:, self._parents] = np.maximum(heard[:, self._parents], family)
        heard = np.maximum(heard, self._usual * rng.exponential(size=heard.shape))
        # It misjudges every class, misses some, and may be more or less decided than another.
        heard *= rng.lognormal(0, 0.45, heard.shape) * (rng.random(heard.shape) > 0.04)
        heard **= rng.lognormal(0, 0.3, each)
        # Some taggers, such as the built-in one, give a few narrow labels and nothing else.
        sure = np.where(
            clean >= 0.5 * clean.max(axis=1, keepdims=True), rng.uniform(0.6, 1, clean.shape), 0
        )
        sure[:, self._parents] *= (
            np.maximum.reduceat(sure[:, self._children], self._first_child, axis=1) == 0
        )
        return np.where(rng.random(each) < 0.15, sure, heard)
