"""Importing this in a lesson's kernel makes its scenes, captions and folder ten times as many."""

from random import Random

from aac_helpers import profiles
from aac_helpers.corpora import scenes
from aac_helpers.teaching import stand_in

_usual_captions, _usual_folder = profiles.Profile.captions, stand_in.stand_in_folder


def _captions(profile, split):
    """Each copy of a caption lacks one word, so that few are in S-BERT's cache already."""
    random = Random(0)

    def changed(caption):
        words = caption.split()
        del words[random.randrange(len(words))]
        return " ".join(words)

    clips = _usual_captions(profile, split)
    copies = ((f"{n} {name}", some) for n in range(9) for name, some in clips.items())
    return clips | {name: tuple(map(changed, some)) for name, some in copies}


profiles.Profile.captions = _captions
profiles._QUICK_TRAIN_SCENES *= 10
scenes.HELD_OUT_SCENES = {split: 10 * count for split, count in scenes.HELD_OUT_SCENES.items()}
stand_in.stand_in_folder = lambda clips: _usual_folder(10 * clips)
