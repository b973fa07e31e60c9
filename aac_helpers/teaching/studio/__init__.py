"""The studio: one widget for hearing a sound, seeing it, and comparing its captions."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from aac_helpers.corpora.corpus import Clip
from aac_helpers.events.loading import TaggerChoice
from aac_helpers.profiles import Profile

if TYPE_CHECKING:
    from aac_helpers.captioning.captioner import Captioner
    from aac_helpers.teaching.studio.app import Studio


def studio(
    profile: Profile,
    *,
    models: "Mapping[str, Captioner | str | os.PathLike[str]] | None" = None,
    clips: Sequence[Clip] | None = None,
    tagger: TaggerChoice = None,
) -> "Studio":
    """Pick, upload or record a sound, and see what models make of it. End a cell with this.

    models: models or their folders, by name, to offer beside the ready captioner.
    clips: the menu of sounds. By default, the profile's validation clips.
    tagger: as for `load_tagger`, for every sound. By default the profile's tagger hears scenes,
        and any other sound gets `load_tagger()`, even on the `builtin` profile.
    """
    # Only now, since most lessons import this kit and have no use for Keras.
    from aac_helpers.teaching.studio.app import Studio
    from aac_helpers.teaching.studio.listening import Listeners

    listeners = Listeners(profile, models or {}, tagger)
    return Studio(listeners, profile.corpus.validation if clips is None else clips)
