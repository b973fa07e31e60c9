"""Pairs from Clotho's validation captions, on which the semantic metric's settings are chosen.

Nobody voted on them: which caption is better follows from how a pair is made.
"""

from random import Random

from aac_helpers.corpora.clotho import clotho_captions
from aac_helpers.corpora.tables import read_table
from aac_helpers.metrics.agreement import Pair
from aac_helpers.metrics.cider import CiderD
from aac_helpers.metrics.corruptions import Corrupter, clauses
from aac_helpers.store.downloads import fetch
from aac_helpers.text.vocabulary import words


def held_out_pairs() -> list[Pair]:
    random = Random(0)
    captions = clotho_captions("validation")
    training = clotho_captions("train")
    train = list(training.values())
    corrupter = Corrupter([caption for clip in train for caption in clip], seed=1)
    generic = _generic_captions(train)
    tags = _keywords("validation")
    training_tags = {
        clip: own for clip, own in _keywords("development").items() if clip in training
    }

    pairs = []
    for clip, five in captions.items():
        right, second, *three = random.sample(five, 5)
        wrong = random.choice(captions[random.choice([one for one in captions if one != clip])])
        # Nearly equal keywords mean two takes of one scene, and then neither caption is wrong.
        similar = random.choice(captions[_most_like(tags[clip], tags, below=0.5)[1]])
        share, twin = _most_like(tags[clip], training_tags)
        _, cousin = _most_like(tags[clip], training_tags, below=max(share / 2, 0.01))
        broken, part = corrupter.corrupt(right), _first_event(right)
        contests = {
            "wrong clip": (right, wrong),
            "similar clip": (right, similar),
            "similar, short": (part, _first_event(similar)),
            # Like a machine's captions, these were not written for this clip.
            "borrowed": (training[twin][0], training[cousin][0]),
            "generic": (right, random.choice(generic)),
            "event missing": (right, part),
            "event invented": (right, f"{' '.join(words(right))} and {_first_event(wrong)}"),
            "corrupted": (right, broken),
            "other corrupted": (second, broken),
            # Without this kind, no penalty could be too strong.
            "corrupted, right": (broken, wrong),
        }
        for kind, (better, worse) in contests.items():
            references = tuple(three) if better == second else (second, *three)
            if words(better) != words(worse):
                pairs.append(Pair(clip, kind, better, worse, references, references))
    return pairs


def _first_event(caption: str) -> str:
    said = words(caption)
    return " ".join(said[: next((end for _, end in clauses(said) if end >= 3), len(said))])


def _generic_captions(train: list[tuple[str, ...]]) -> list[str]:
    """The training captions that fit the most clips, by CIDEr-D so that S-BERT has no say."""
    candidates = [clip[0] for clip in train]
    fit = CiderD(train[::8]).score_everywhere(candidates).mean(axis=1)
    return [candidates[n] for n in fit.argsort()[-50:]]


def _keywords(split: str) -> dict[str, set[str]]:
    table = read_table(fetch(f"clotho/clotho_metadata_{split}.csv"), ["file_name", "keywords"])
    return {row["file_name"]: set(row["keywords"].lower().split(";")) for _, row in table}


def _most_like(own: set[str], clips: dict[str, set[str]], below: float = 2) -> tuple[float, str]:
    """The clip that shares most Freesound keywords with `own`, but less than `below`."""
    shares = ((len(own & tags) / len(own | tags), clip) for clip, tags in clips.items())
    return max(one for one in shares if one[0] < below)
