"""The ready captioner's training data: captions, each with labels that it might follow from."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from aac_helpers.arrays import Bools, Floats, Ints
from aac_helpers.captioning.training.examples import Examples
from aac_helpers.corpora.audiocaps import audiocaps
from aac_helpers.corpora.clotho import clotho_captions
from aac_helpers.inputs.labels import LabelSettings, label_inputs, positions_in_time
from aac_helpers.text.vocabulary import DANGLING_WORDS, UNK, Vocabulary, words
from tools.weights.ready_data.joined_captions import SEQUENCE_WORDS, joined_captions
from tools.weights.ready_data.label_inference import LabelGuesser
from tools.weights.ready_data.label_words import LabelWords
from tools.weights.ready_data.music_captions import music_captions
from tools.weights.ready_data.tagger_noise import TaggerNoise

_MUSIC_CAPTIONS = 2000
_JOINED_CAPTIONS = 4500
_MIN_WORD_COUNT = 5
_RARE_IN_CLOTHO = 15  # clips


class TextOnlyExamples:
    """Captions with guessed label probabilities. Every epoch spoils the guesses in a new way.

    In order: AudioCaps' captions, Clotho's, generated ones about music, and joined ones.
    """

    def __init__(self, settings: LabelSettings, meanings: Floats, clips: int | None) -> None:
        self.settings = settings
        self.noise = TaggerNoise(settings)
        brief, detailed = audiocaps("train"), list(clotho_captions("train").values())
        brief, detailed = brief[:clips], detailed[:clips]
        music = music_captions(_MUSIC_CAPTIONS)[:clips]
        self.references = [*(clip.captions for clip in brief), *detailed]
        self.captions = [one for some in self.references for one in some]
        self.captions += [caption for caption, _, _ in music]
        self.styles = ["brief"] * len(brief) + ["detailed"] * 5 * len(detailed)
        self.styles += [style for _, style, _ in music]
        self.vocabulary = Vocabulary.from_captions(self.captions, min_count=_MIN_WORD_COUNT)

        guesser = LabelGuesser(settings.labels, meanings, [clip for clip in brief if clip.labels])
        self.true = self._table([dict.fromkeys(clip.labels, 1.0) for clip in brief])
        self.learnt, by_meaning = guesser.guess(self.captions[: len(brief)])
        known = self.true.any(axis=1, keepdims=True)
        from_brief = np.where(known, (self.true + self.learnt) / 2, self.learnt)
        from_brief = np.maximum(from_brief, 0.5 * by_meaning)
        learnt, by_meaning = guesser.guess([one for five in detailed for one in five])
        from_detailed = np.maximum(learnt, 0.8 * by_meaning)
        from_music = self._table([probabilities for _, _, probabilities in music])
        self.guesses = np.vstack([from_brief, from_detailed, from_music])
        self._learn_label_words()

        # Five people disagree about a clip much as a tagger does with any one of them.
        by_clip = from_detailed.reshape(len(detailed), 5, -1)
        shared = 0.9 * by_clip.mean(axis=1, keepdims=True) + 0.1 * by_clip
        self.guesses[len(brief) : len(brief) + len(from_detailed)] = np.vstack(list(shared))
        self._add_claimed_labels()
        # Clotho has next to no sneezes or goats. AudioCaps' longer captions fill such gaps.
        rare = (by_clip.mean(axis=1) > 0.4).sum(axis=0) < _RARE_IN_CLOTHO
        self._add_joined_captions()

        self.tokens = [np.array([self.vocabulary.encode(one)], np.int32) for one in self.captions]
        self.lengths = np.array([one.size - 2 for one in self.tokens])
        self.fills_gap = (from_brief[:, rare] > 0.5).any(axis=1) & (self.lengths[: len(brief)] >= 7)
        self.usable = np.flatnonzero([self._is_clean(number) for number in range(len(self.tokens))])

    def steps(self, batch_size: int) -> int:
        return math.ceil(len(self.usable) / batch_size)

    def epoch(self, batch_size: int, rng: np.random.Generator) -> Iterator[Examples]:
        predicted = self.lengths[self.usable] + 1  # the words and <eos>
        for batch in batches_of_equal_total(predicted, self.steps(batch_size), rng):
            numbers = self.usable[batch]
            others = self.guesses[rng.integers(len(self.guesses), size=len(numbers))]
            heard = self.noise(self.guesses[numbers], others, rng)
            yield [
                (self._inputs(number, one, rng), self.tokens[number])
                for number, one in zip(numbers, heard, strict=True)
            ]

    def _inputs(self, number: int, heard: Floats, rng: np.random.Generator) -> Floats:
        style = self.styles[number]
        positions: Floats = np.zeros(len(heard))
        if number < len(self.true):
            if self.fills_gap[number] and rng.random() < 0.25:
                style = "detailed"
            # People's labels, or a draw of them: all equally sure, and in no order.
            elif self.true[number].any() and rng.random() < 0.75:
                return label_inputs(self.true[number], positions, style, self.settings)
            elif rng.random() < 0.4:
                drawn = rng.random(len(heard)) < self.learnt[number]
                drawn[self.learnt[number].argmax()] |= not drawn.any()
                return label_inputs(drawn.astype("f"), positions, style, self.settings)
        if rng.random() < 0.95:
            positions = positions_in_time(self._timeline(number, rng)) * rng.uniform(0.5, 1)
        positions = positions + rng.normal(0, rng.uniform(0, 0.3), len(heard))
        return label_inputs(heard, positions, style, self.settings)

    def _timeline(self, number: int, rng: np.random.Generator) -> Floats:
        """The caption's own timeline: a step for each part between words such as "then"."""
        tokens = self.tokens[number][0]
        joints = SEQUENCE_WORDS | ({"and"} if rng.random() < 0.4 else set())
        cuts = [place for place, one in enumerate(tokens) if self.vocabulary.tokens[one] in joints]
        parts = np.split(tokens, cuts)
        return np.array([self.label_words.mentions[:, part].any(axis=1) for part in parts], "f")

    def _learn_label_words(self) -> None:
        labels = np.pad(self.true, ((0, len(self.guesses) - len(self.true)), (0, 0)))
        learnt = LabelWords(self.settings, self.vocabulary, self.captions, labels, self.guesses)
        self.label_words = learnt
        self.settings = replace(
            self.settings,
            naming_words=list(map(_numbers, learnt.names)),
            claim_words=_numbers(learnt.claims),
            allowed_claims=list(map(_numbers, learnt.allows & learnt.claims)),
        )

    def _add_claimed_labels(self) -> None:
        """Give each claim its likeliest label, or the model learns to make things up."""
        allowing = {
            w: np.flatnonzero(self.label_words.allows[:, w]) for w in self.settings.claim_words
        }
        for guess, caption in zip(self.guesses, self.captions, strict=True):
            for word in allowing.keys() & self.vocabulary.encode(caption):
                likeliest = allowing[word][guess[allowing[word]].argmax()]
                guess[likeliest] = max(guess[likeliest], 0.45 * guess.max())

    def _add_joined_captions(self) -> None:
        joined = joined_captions(self.captions[: len(self.true)], self.guesses, _JOINED_CAPTIONS)
        self.captions += [caption for caption, _ in joined]
        self.styles += ["brief"] * len(joined)
        self.guesses = np.vstack([self.guesses, *(guess for _, guess in joined)])

    def _is_clean(self, number: int) -> bool:
        """Whether the caption is one that we would like the model to write."""
        caption, spoken = self.captions[number], words(self.captions[number])
        return (
            2 <= len(spoken) <= 22
            and "'" not in caption
            and UNK not in self.tokens[number]
            and spoken[-1] not in DANGLING_WORDS
        )

    def _table(self, clips: list[dict[str, float]]) -> Floats:
        column = {label: number for number, label in enumerate(self.settings.labels)}
        table = np.zeros((len(clips), len(column)), np.float32)
        for row, probabilities in zip(table, clips, strict=True):
            row[[column[label] for label in probabilities]] = list(probabilities.values())
        return table


def _numbers(mask: Bools) -> list[int]:
    return [int(number) for number in np.flatnonzero(mask)]


def batches_of_equal_total(lengths: Ints, count: int, rng: np.random.Generator) -> list[Ints]:
    """`count` shuffled batches of captions of similar length, each with as many words in all.

    Every batch counts the same in training. With as many captions in each, a word of a short
    caption would count for more than one of a long caption, and the model would stop too early.
    """
    order = np.argsort(lengths * rng.uniform(0.8, 1.2, len(lengths)))
    totals = np.cumsum(lengths[order])
    batches = np.split(order, np.searchsorted(totals, np.arange(1, count) * totals[-1] / count))
    return [batches[number] for number in rng.permutation(count)]
