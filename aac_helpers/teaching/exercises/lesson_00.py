"""Exercises of lesson 00: hear it, caption it."""

import numpy as np

from aac_helpers.teaching.exercises import Answer, exercise, expect


def _test_add_sound(answer: Answer) -> None:
    for length, start_seconds, rate in [(8, 1, 4), (6, 1.5, 2), (5, 0.0, 10)]:
        scene, sound = np.ones(length), np.array([5.0, 7.0])
        got = np.asarray(answer(scene, sound, start_seconds, rate))
        expect(got.shape == (length,), f"The scene has {length} numbers, and so must the result.")
        expect((scene == 1).all(), "You changed the original scene. Work on `scene.copy()`.")
        start, changed = round(start_seconds * rate), np.flatnonzero(got != 1)
        expect(len(changed), "The result is the scene as it was, with no sound in it.")
        expect(
            changed[0] == start,
            f"At {rate} numbers a second, {start_seconds} s is index {start}, not {changed[0]}.",
        )
        expect(got[start] != 5, "The sound replaced the scene there. Add it, so both are heard.")
        wanted = add_sound(scene, sound, start_seconds, rate)
        expect(np.allclose(got, wanted), f"Expected {wanted}, but got {got}.")


@exercise(
    test=_test_add_sound,
    hint="Seconds times the sample rate is an index, once `round` has made it a whole number. "
    "Then use `+=` on a slice of a copy.",
    praise="Every scene in this lesson was mixed like that. Adding is easy; the model has the hard "
    "job of telling the sounds apart again.",
)
def add_sound(
    scene: np.ndarray, sound: np.ndarray, start_seconds: float, sample_rate: int
) -> np.ndarray:
    start = round(start_seconds * sample_rate)
    mixed = scene.copy()
    mixed[start : start + len(sound)] += sound
    return mixed


def _test_shared_words(answer: Answer) -> None:
    for caption, references, advice in [
        ("a dog sings", ["a dog barks loudly"], "Divide by the number of the caption's words."),
        ("rain falls", ["rain pours", "snow falls"], "A word may be in any of the references."),
        ("rain falls", ["the train falls"], "Compare whole words: `rain` is not `train`."),
        ("a bell a bird", ["a siren"], "A word that is written twice counts twice."),
    ]:
        got, wanted = answer(caption, references), shared_words(caption, references)
        expect(
            np.isclose(got, wanted),
            f"`{caption}` against {references} should score {wanted:.2f}, but yours gave "
            f"{got:.2f}. {advice}",
        )


@exercise(
    test=_test_shared_words,
    hint="`.split()` gives a sentence's words. Gather the words of all the references in one set.",
    praise="This is the starting point of BLEU, a score that you will meet in lesson 11.",
)
def shared_words(caption: str, references: list[str]) -> float:
    known = set(" ".join(references).split())
    words = caption.split()
    return sum(word in known for word in words) / len(words)


def _test_cheat(answer: Answer) -> None:
    sounds = ["dog barks", "bell rings", "bird sings", "siren wails", "clock ticks", "baby cries"]
    caption = answer([f"a {one}" for one in sounds] + ["the rain falls", "wind blows a door shut"])
    expect(isinstance(caption, str), f"Return one string, not a {type(caption).__name__}.")
    expect(len(caption.split()) >= 5, f"`{caption}` has fewer than five words.")
    new_clips = [[f"a {one}"] for one in ("cat purrs", "car passes", "dog growls", "kettle boils")]
    score = np.mean([shared_words(caption, references) for references in new_clips])
    expect(
        score >= 0.95,
        f"`{caption}` averages {score:.2f} on new clips. Nobody said that the words must differ.",
    )


@exercise(
    test=_test_cheat,
    hint="Which one word is in nearly every caption? The score does not mind repeats.",
    praise="A perfect score for nonsense. Weak captioners find this trick by themselves and write "
    "`a person is a a a`, so real scores count a word only as often as a reference has it.",
)
def cheat(training_captions: list[str]) -> str:
    words = " ".join(training_captions).split()
    commonest = max(set(words), key=words.count)
    return " ".join([commonest] * 5)
