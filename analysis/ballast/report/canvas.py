"""What all figures share: panels, scales, legends, and being saved."""

import base64
import logging
import math
import multiprocessing
import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from ballast.report.palette import Look
from ballast.report.text import shortened

Direction = Literal["x", "y"]

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a dollar in a user's name is a dollar
    "font.size": 9,
    "figure.dpi": 180,
    "figure.labelsize": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "pdf.fonttype": 42,  # publishers refuse Type 3
}
_FALLBACK_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Droid Sans Fallback")


@dataclass(frozen=True)
class Plot:
    """A figure yet to be drawn. Drawing happens in another process, so `draw` must not read any file."""

    name: str
    caption: str
    draw: Callable[[], Figure]


@dataclass(frozen=True)
class Picture:
    png: str  # in base 64; empty if the drawing failed
    inches: float = 0
    failure: str = ""


def panels(
    count: int, columns: int = 3, size: tuple[float, float] = (3.9, 2.9), margin: float = 0.5, **shared: bool
) -> tuple[Figure, list[Axes]]:
    """`size` is that of a lone panel, and `margin` the room for labels on the left, in inches."""
    columns = min(count, columns)
    rows = math.ceil(count / columns)
    width = size[0] if columns == 1 else max(2.2, size[0] * 1.5 / columns)
    figure = Figure((width * columns + margin, (size[1] - 0.4) * rows + (0.4 if count == 1 else 0.6)))
    FigureCanvasAgg(figure)
    made: list[Axes] = []
    for i in range(count):
        links = {name: made[0] for name, wanted in shared.items() if wanted and made}
        made.append(figure.add_subplot(rows, columns, i + 1, **links))
        if shared.get("sharey") and i % columns:
            made[-1].tick_params(labelleft=False)
    return figure, made


def label_axes(figure: Figure, axes: Sequence[Axes], x: str, y: str) -> None:
    x, y = shortened(x, 60), shortened(y, 60)
    if len(axes) == 1:
        axes[0].set(xlabel=x, ylabel=y)
        return
    figure.supxlabel(x)
    if y:
        figure.supylabel(y)


def add_legend(figure: Figure, entries: Sequence[tuple[str, Look | Artist]], title: str = "") -> None:
    handles = [Line2D([], [], **look.line) if isinstance(look, Look) else look for _, look in entries]
    # The labels are set afterwards, since a legend drops any that starts with an underscore.
    legend = figure.legend(handles, ["-"] * len(handles), loc="center right", title=title or None)
    for text, (label, _) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(shortened(label))


def finite(values: ArrayLike) -> Any:
    values = np.asarray(values, dtype=float)
    return np.where(np.isfinite(values), values, np.nan)


def choose_scale(axes: Axes, direction: Direction, values: ArrayLike, ratio: float = 25) -> None:
    """Logarithmic if the values span more than `ratio`, with room for 0 if they include it."""
    shown = finite(values).ravel()
    positive = shown[shown > 0]
    axis = axes.xaxis if direction == "x" else axes.yaxis
    if len(positive) and not (shown < 0).any() and positive.max() / ratio > positive.min():
        set_scale = axes.set_xscale if direction == "x" else axes.set_yscale
        low, high = math.log10(positive.min()), math.log10(positive.max())
        if (shown == 0).any():
            least = math.floor(low + 0.3)
            unit = 10.0**least
            set_scale("symlog", linthresh=unit, linscale=0.5)
            powers = range(least, min(308, math.ceil(high) + 1), 1 + int(high - low) // 6)
            axis.set_ticks([0, *(10.0**power for power in powers if power <= high + 0.2)])
            axes.set(**{f"{direction}lim": (-0.3 * unit, positive.max() * 1.6)})
        else:
            set_scale("log")
            steps = (1, 3) if high - low < 2.2 else (1,)
            axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=7))
        axis.set_minor_locator(ticker.NullLocator())
    else:
        narrow = direction == "x" and len(axes.figure.axes) > 1
        axis.set_major_locator(ticker.MaxNLocator(5 if narrow else 7, steps=[1, 2, 5, 10], min_n_ticks=3))
    axis.set_major_formatter(tick_format(float(np.nan_to_num(np.abs(shown)).max(initial=0))))


def tick_format(highest: float) -> ticker.Formatter:
    """Plain text, with k for thousands and so on once the axis reaches five digits."""

    def text(value: float, _: object) -> str:
        power = int(math.log10(abs(value)) // 3) if highest >= 1e4 and 1e3 <= abs(value) < 1e15 else 0
        digits = f"{value / 1000**power + 0.0:.9g}".replace("e-0", "e-").replace("-", "−")
        return digits + " kMGT"[power].strip()

    return ticker.FuncFormatter(text)


def whole_ticks(axes: Axes, direction: Direction) -> None:
    axis = axes.xaxis if direction == "x" else axes.yaxis
    axis.set_major_locator(ticker.MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def name_rows(axes: Axes, labels: Sequence[str], positions: ArrayLike | None = None) -> None:
    axes.set_yticks(range(len(labels)) if positions is None else positions, list(map(shortened, labels)))
    axes.tick_params(axis="y", length=0)


def label_inches(labels: Sequence[str]) -> float:
    return 0.2 + 0.068 * max(len(shortened(label)) for label in labels)


def _lay_out(figure: Figure) -> None:
    """Once for both formats. The figure grows to give its legend a margin of its own."""
    width, height = figure.get_size_inches()
    extra = 0.0
    for legend in figure.legends:
        box = legend.get_window_extent()
        extra, height = box.width / figure.dpi + 0.1, max(height, box.height / figure.dpi + 0.2)
    figure.set_size_inches(width + extra, height)
    ConstrainedLayoutEngine(rect=(0, 0, width / (width + extra), 1)).execute(figure)


def _save(plot: Plot, stem: Path) -> Picture:
    fonts = {font.name for font in font_manager.fontManager.ttflist}
    families = ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in fonts)]
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    matplotlib.rcdefaults()
    with matplotlib.rc_context(_STYLE | {"font.family": families}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        try:
            figure = plot.draw()
            _lay_out(figure)
            figure.savefig(f"{stem}.png")
            figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
        except (ValueError, ArithmeticError) as error:
            return Picture("", failure=str(error))
    return Picture(base64.b64encode(Path(f"{stem}.png").read_bytes()).decode(), figure.get_figwidth())


# Forked workers inherit this, since a function that closes over its data cannot be sent to them.
_queue: list[tuple[Plot, Path]] = []


def _save_queued(position: int) -> Picture:
    return _save(*_queue[position])


def save_plots(plots: Sequence[tuple[Plot, Path]]) -> list[Picture]:
    """Writes each as a PNG and a PDF at its path, which has no suffix, on up to eight cores."""
    _queue[:] = plots
    workers = max(1, min(8, len(os.sched_getaffinity(0)), len(plots)))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        return list(pool.map(_save_queued, range(len(plots))))
