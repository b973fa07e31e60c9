"""Loss curves and sample captions that redraw after every epoch."""

import io
from typing import TYPE_CHECKING

from IPython.display import DisplayHandle, Image
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from aac_helpers.teaching.notebook import table
from aac_helpers.teaching.style import COLOURS, METRIC_TITLES

if TYPE_CHECKING:
    from aac_helpers.captioning.training.loop import Report


class LiveTraining:
    """Pass one as `train`'s `watch`. `reports` keeps what it was told after each epoch."""

    def __init__(self, title: str = "Training") -> None:
        self.title = title
        self.reports: list[Report] = []
        self._curves, self._samples = DisplayHandle(), DisplayHandle()

    def __call__(self, report: "Report") -> None:
        show = DisplayHandle.update if self.reports else DisplayHandle.display
        self.reports.append(report)
        show(self._curves, Image(self._draw(report)))
        columns = ["Validation clip", f"The model, after epoch {report.epoch}", "A reference"]
        show(self._samples, table(report.samples, columns))

    def _draw(self, report: "Report") -> bytes:
        figure = Figure(figsize=(10, 3))
        figure.suptitle(f"{self.title}: epoch {report.epoch} of {report.epochs}", parse_math=False)
        panels = {
            "word_loss": ("Training", "Loss per word (nats)", "blue"),
            "validation": ("Validation", METRIC_TITLES.get(report.metric, report.metric), "orange"),
        }
        for ax, key in zip(figure.subplots(1, 2), panels, strict=True):
            title, unit, colour = panels[key]
            ax.plot(range(1, report.epoch + 1), report.history[key], "o-", color=COLOURS[colour])
            title = f"{title}: {report.history[key][-1]:.2f}"
            ax.set(title=title, xlabel="Epoch", ylabel=unit, xlim=(0.5, report.epochs + 0.5))
            ax.set_ylim(0, 1.15 * max(*report.history[key], 0.01))
            ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            if report.resumed_at:
                ax.axvline(report.resumed_at + 0.5, color=COLOURS["grey"], linestyle=":")
                ax.annotate(" resumed", (report.resumed_at + 0.5, 0), va="bottom")
        png = io.BytesIO()
        figure.savefig(png, format="png")
        return png.getvalue()
