"""The studio's layout, and what each control does."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from html import escape

import ipywidgets as widgets

from aac_helpers.corpora.corpus import Clip
from aac_helpers.errors import AacError
from aac_helpers.inputs.labels import LabelSettings
from aac_helpers.metrics.cider import FEWEST_FOR_RARITY, DocumentFrequencies
from aac_helpers.ready.describing import Description
from aac_helpers.ready.subtitles import webvtt
from aac_helpers.teaching.explorer import display_with_still
from aac_helpers.teaching.notebook import table
from aac_helpers.teaching.player import Player
from aac_helpers.teaching.studio.browser_widgets import Intake, Playback
from aac_helpers.teaching.studio.listening import DECODINGS, READY, HeardSound, Listeners
from aac_helpers.teaching.studio.panels import caption_html, labels_html, small
from aac_helpers.teaching.studio.picture import TIME_AXIS, draw
from aac_helpers.teaching.studio.sounds import uploaded_clip
from aac_helpers.teaching.style import note_html
from aac_helpers.text.vocabulary import words

UPLOADS_KEPT = 5


class Card:
    """A model, a decoding, and the caption that they give."""

    def __init__(self, models: Sequence[str], model: str, decoding: str) -> None:
        half = {"width": "50%"}
        self.model = widgets.Dropdown(options=models, value=model, layout=half)
        self.decoding = widgets.Dropdown(options=list(DECODINGS), value=decoding, layout=half)
        self.text = widgets.HTML()
        self.box = widgets.VBox([widgets.HBox([self.model, self.decoding]), self.text])


class Studio:
    """The widget that `studio` returns."""

    def __init__(self, listeners: Listeners, clips: Sequence[Clip]) -> None:
        if not clips or not all(isinstance(one, Clip) for one in clips):
            raise AacError("The studio needs a list of clips, such as folder_corpus(folder).train.")
        self._listeners = listeners
        self._clips = {clip.name: clip for clip in clips}
        self._uploads: dict[str, Clip] = {}
        self._rarities = DocumentFrequencies.of([clip.captions for clip in clips])
        self._working = False

        busiest = max(clips, key=lambda clip: len(clip.events))
        self.menu = widgets.Dropdown(options=list(self._clips), value=busiest.name)
        self.intake, self.playback = Intake(self.open_upload), Playback(time_axis=list(TIME_AXIS))
        models, (detailed, brief, *_) = list(listeners.models), DECODINGS
        second = (models[1], detailed) if len(models) > 1 else (READY, brief)
        self.cards = [Card(models, READY, detailed), Card(models, *second)]
        self.references = widgets.Textarea(
            placeholder="What do you hear? Write a caption on each line, then click outside.",
            rows=6,
            continuous_update=False,
            layout={"width": "auto"},
        )
        least = LabelSettings.least_share
        self.threshold = widgets.FloatSlider(
            least, min=least, max=1, step=0.05, continuous_update=False, layout={"width": "auto"}
        )
        self.labels, self.notice, self._rarity_note = (widgets.HTML() for _ in range(3))
        self.box = self._lay_out()

        self._open(busiest.name, busiest)
        self._when_changed(self.menu, self._open_chosen)
        self._when_changed(self.references, self._keep_references)
        for control in (
            self.threshold,
            *(c for one in self.cards for c in (one.model, one.decoding)),
        ):
            self._when_changed(control, self._write)

    def open_upload(self, name: str, content: bytes) -> None:
        """Open a file's bytes, as the upload and record buttons do."""
        with self._reporting():
            self._open(f"Yours: {name}", uploaded_clip(name, content))

    def _lay_out(self) -> widgets.VBox:
        def row(*children: widgets.Widget) -> widgets.Box:
            return widgets.Box(children).add_class("aac-row")

        def card(title: str, *children: widgets.Widget) -> widgets.VBox:
            return widgets.VBox([widgets.HTML(f"<b>{title}</b>"), *children]).add_class("aac-card")

        rule = small("A label passes with this share of the top label's probability.")
        self.playback.layout = {"flex": "6 1 440px", "min_width": "0"}
        rows = [
            row(self.menu, self.intake),
            self.notice,
            row(
                card("Caption", self.cards[0].box).add_class("aac-first"),
                card("Compare with", self.cards[1].box).add_class("aac-second"),
                card("References", self.references, self._rarity_note),
            ),
            row(self.playback, card("Threshold", widgets.HTML(rule), self.threshold, self.labels)),
        ]
        return widgets.VBox(rows).add_class("aac-studio")

    def _when_changed(self, control: widgets.Widget, action: Callable[[], None]) -> None:
        def on_change(_: object) -> None:
            if not self._working:  # opening a sound sets some controls itself
                with self._reporting():
                    action()

        control.observe(on_change, "value")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Show that work is going on, and any problem. The sound that was open stays open."""
        self._working = True
        self.intake.say("Listening…")
        try:
            yield
            self.intake.say("")
        except Exception as error:
            self.menu.value = self._entry
            self.intake.say(str(error), "problem")
            if not isinstance(error, AacError):
                raise
        finally:
            self._working = False

    def _open_chosen(self) -> None:
        self._open(self.menu.value, (self._clips | self._uploads)[self.menu.value])

    def _open(self, entry: str, clip: Clip) -> None:
        self.sound, self._entry = HeardSound(clip, self._listeners), entry
        if entry not in self._clips:
            self._uploads = dict([*(self._uploads | {entry: clip}).items()][-UPLOADS_KEPT:])
            self.menu.options = [*reversed(self._uploads), *self._clips]
        self.menu.value, self.playback.name = entry, clip.name
        self.references.value = "\n".join(clip.captions)
        warning = self.sound.tagger.caveat if self.sound.tagger else self.sound.problem
        self.notice.value = note_html(escape(warning), "orange") if warning else ""
        self.notice.layout.display = None if warning else "none"
        with ThreadPoolExecutor(1) as beside:  # encoding an MP3 takes as long as all the rest
            player = beside.submit(Player, self.sound.audio)
            self._write()
            self.picture = draw(self.sound)
        self.playback.picture = f"data:image/png;base64,{b64encode(self.picture).decode()}"
        self.playback.sound = player.result().source

    def _keep_references(self) -> None:
        shelf = self._clips if self._entry in self._clips else self._uploads
        typed = tuple(line for line in self.references.value.splitlines() if words(line))
        shelf[self._entry] = replace(shelf[self._entry], captions=typed)
        self._write()

    def _write(self) -> None:
        tagger, threshold = self.sound.tagger, self.threshold.value
        heard_by = small(f"Tagger: {tagger.name}") if tagger else ""
        self.labels.value = labels_html(self.sound.labels, threshold) + heard_by
        if self._entry in self._clips and self._rarities.clips >= FEWEST_FOR_RARITY:
            rarities, source = self._rarities, f"the menu's {self._rarities.clips:,} clips"
        else:
            rarities = self._listeners.models[READY].frequencies
            source = "the ready captioner's training text"
        self._rarity_note.value = small(f"CIDEr-D weighs words by {source}.")
        first, _ = (self._fill(card, rarities) for card in self.cards)
        segments = first.segments if first else ()
        self.playback.cues = [{"start": one.start, "text": one.caption} for one in segments]
        self.playback.subtitles = webvtt([first]) if first else ""

    def _fill(self, card: Card, rarities: DocumentFrequencies) -> Description | None:
        model, references = card.model.value, (self._clips | self._uploads)[self._entry].captions
        try:
            said = self.sound.describe(model, card.decoding.value, self.threshold.value)
        except AacError as error:
            card.text.value = note_html(escape(str(error)), "orange")
            return None
        aside = "" if self.sound.reads_labels(model) else small("It ignores the threshold.")
        card.text.value = caption_html(said.caption, references, rarities) + aside
        return said

    def _ipython_display_(self) -> None:
        captions = "".join(
            small(f"{card.model.value} ({card.decoding.value})") + card.text.value
            for card in self.cards
        )
        labels = ", ".join(f"{label} {p:.2f}" for label, p in self.sound.labels.items())
        facts = table([(self.references.value, labels)], ["References", "Likeliest labels"])
        html = self.notice.value + captions + facts._repr_html_()
        display_with_still(self.box, self.picture, html, f"Clip: {self._entry}")
