"""The studio's text, as HTML. Styles are inline, so that a saved notebook's still has them."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from aac_helpers.events.thresholds import near_the_top
from aac_helpers.metrics.cider import DocumentFrequencies
from aac_helpers.metrics.scoring import score
from aac_helpers.teaching.notebook import Markup
from aac_helpers.teaching.style import COLOURS, METRIC_TITLES

_METRICS = ("cider_d", "bleu_1", "rouge_l")


def small(text: str) -> str:
    return _block(text, "font-size:13px;opacity:0.8;margin:4px 0")


def caption_html(caption: str, references: Sequence[str], rarities: DocumentFrequencies) -> str:
    """A caption in large type, with its scores if there are references."""
    html = _block(caption, "font-size:21px;font-weight:600;line-height:1.3;margin:8px 0")
    if not references:
        return html
    scores = score([caption], [references], metrics=_METRICS, frequencies=rarities).measured
    pairs = (f"{METRIC_TITLES[one]}\N{NO-BREAK SPACE}{scores[one]:.2f}" for one in _METRICS)
    return html + small(" · ".join(pairs))


def labels_html(labels: Mapping[str, float], threshold: float) -> str:
    """A bar for each label's share of the top probability, faint if it is under the threshold."""
    if not labels:
        return ""
    strengths, rows = np.array(list(labels.values())), []
    kept = near_the_top(strengths, threshold, len(labels))
    for number, (label, probability) in enumerate(labels.items()):
        share = probability / max(strengths.max(), 1e-12)
        state, look = ("kept", "font-weight:600") if number in kept else ("cut", "opacity:0.55")
        colour = COLOURS["blue" if state == "kept" else "grey"]
        rows.append(
            f'<div class="aac-{state}" style="{look};margin:8px 0;max-width:420px">'
            f'<span style="float:right;margin-left:8px">{probability:.2f}</span>{escape(label)}'
            f'<div style="height:6px;border-radius:3px;width:{share:.0%};background:{colour}">'
            "</div></div>"
        )
    return "".join(rows)


def _block(text: str, style: str) -> str:
    return Markup(f'<div style="{style}">{escape(text)}</div>', text)._repr_html_()
