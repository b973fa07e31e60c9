"""From event labels to a sentence, with the shipped model or one like it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.captioning.captioner import Captioner
from aac_helpers.captioning.decoding.consensus import votes
from aac_helpers.captioning.decoding.settings import Candidate, Decoding
from aac_helpers.captioning.saving import READY_MODEL, load_captioner
from aac_helpers.errors import AacError, check_choice
from aac_helpers.events.tagger import Tags
from aac_helpers.events.thresholds import prune_parents
from aac_helpers.inputs.labels import LabelSettings, salience, top_labels
from aac_helpers.ready.faithfulness import Faithfulness
from aac_helpers.text.vocabulary import CONJUNCTIONS, DANGLING_WORDS

_SAMPLING = Decoding(
    method="sample",
    candidates=32,
    temperature=0.7,
    top_k=10,
    consensus=True,
    repeat_content=False,
    max_words=20,
)
DECODING = {
    "detailed": replace(_SAMPLING, min_words=9),
    "brief": replace(_SAMPLING, min_words=5, candidates=64),
}
# What a candidate's agreement with the others, which counts up to 1, is weighed against.
_COVERAGE_WEIGHT, _FLUENCY_WEIGHT = 2.0, 0.45
# The cost of naming a sound that has no label. A tagger has judged every class, but a person's list
# of labels leaves much out.
_STRICT, _LENIENT = 1.0, 0.2


class CaptionWriter:
    """Samples some captions, and keeps the one that best agrees with the rest and with the labels.

    >>> CaptionWriter().from_labels([["Dog", "Bark"]], style="brief")  # doctest: +ELLIPSIS
    ['...dog...']
    """

    def __init__(self, captioner: Captioner | None = None) -> None:
        self.captioner = captioner or load_captioner(READY_MODEL)
        if not is_ready(self.captioner):
            raise AacError("This model is not a ready captioner. Use it through `Describer`.")
        self.settings: LabelSettings = self.captioner.features
        self._faithfulness = Faithfulness(self.settings, self.captioner.vocabulary)
        self._ancestors = self.settings.ancestors

    def from_tags(self, clips: Sequence[Tags], *, style: str = "detailed") -> list[str]:
        """Caption what a tagger heard in each clip, in the order in which it was heard."""
        inputs = [self.inputs(one, style) for one in clips]
        return self._write(inputs, style, [_STRICT] * len(clips))

    def from_labels(
        self, clips: Sequence[Sequence[str] | Mapping[str, float]], *, style: str = "detailed"
    ) -> list[str]:
        """Caption each clip's AudioSet labels: a list of names, or {name: probability}."""
        inputs = [self.settings.from_labels(one, style) for one in clips]
        strictness = [_STRICT if isinstance(one, Mapping) else _LENIENT for one in clips]
        return self._write(inputs, style, strictness)

    def inputs(self, tags: Tags, style: str = "detailed") -> Floats:
        """The model's input for one clip: see `label_inputs`."""
        return self.settings.inputs(tags, style)

    def events(self, tags: Tags) -> dict[str, float]:
        """The labels that the model is given, less those that a narrower one stands in for."""
        heard = replace(tags, probabilities=salience(tags))
        top = top_labels(heard, self.settings.least_share, self.settings.most_labels)
        events = {}
        for label, probability in top.items():
            # A faint "Narration" must not push out a certain "Speech".
            rivals = [other for other in top if top[other] >= probability / 2]
            if label in prune_parents(rivals, self._ancestors):
                events[label] = probability
        return events

    def _write(
        self, inputs: Sequence[Floats], style: str, strictness: Sequence[float]
    ) -> list[str]:
        check_choice("style", style, DECODING)
        samples = self.captioner.candidates(inputs, DECODING[style])
        return [self._best(*clip) for clip in zip(inputs, samples, strictness, strict=True)]

    def _best(self, inputs: Floats, samples: Sequence[Candidate], strictness: float) -> str:
        # People like to mention a second sound, so the model often invents one. Without its last
        # clause such a sample may still be the best caption.
        encode = self.captioner.vocabulary.encode_all
        invents = self._faithfulness.inventions(inputs, encode(one.caption for one in samples))
        shortened = filter(None, map(_first_clause, compress(samples, invents)))
        candidates = [*samples, *shortened]
        said = encode(one.caption for one in candidates)

        support = votes(candidates, self.captioner.frequencies, voters=len(samples))
        fluency = np.array([one.log_probability / len(one.caption.split()) for one in candidates])
        merit = (
            support / np.maximum(support.max(), 1e-9)
            + _FLUENCY_WEIGHT * fluency
            + _COVERAGE_WEIGHT * self._faithfulness.coverage(inputs, said)
            - strictness * self._faithfulness.inventions(inputs, said)
        )
        return candidates[merit.argmax()].caption


class PlainWriter:
    """The same calls for a model that was trained on audio, which has one style."""

    def __init__(self, captioner: Captioner) -> None:
        self.captioner = captioner

    def from_tags(self, clips: Sequence[Tags], *, style: str = "detailed") -> list[str]:
        return self.captioner.caption_tags(clips)

    def events(self, tags: Tags) -> dict[str, float]:
        return top_labels(tags)


def is_ready(captioner: Captioner) -> bool:
    """Whether a model has the lists of words that `CaptionWriter` checks its captions with."""
    return bool(getattr(captioner.features, "naming_words", None))


def _first_clause(sample: Candidate) -> Candidate | None:
    """The sample up to its first joining word, with that part's share of the log-probability."""
    said = sample.caption.split()
    joints = [place for place, word in enumerate(said) if word in CONJUNCTIONS and place >= 3]
    if not joints or said[joints[0] - 1] in DANGLING_WORDS:
        return None
    share = joints[0] / len(said)
    return Candidate(" ".join(said[: joints[0]]), sample.log_probability * share, finished=True)
