"""The look that all of tomlab's figures share. matplotlib is loaded on first use."""

import gc
import io
import textwrap
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from tomlab.core.memory import making_cycles
from tomlab.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}

# Okabe and Ito's palette, which stays distinct in colour blindness. Vary the line or marker too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
MUTED = "#5a6164"

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": "#e8e6e0",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "figure.labelsize": 9.5,
    "legend.frameon": False,
    "hatch.linewidth": 0.6,
    "lines.linewidth": 1.5,
    "savefig.dpi": 300,
    "text.parse_math": False,  # a label with dollar signs is text
    "text.hinting": "none",  # so that one layout fits every format and resolution
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "tomlab",
}
# Without a date, the same figure is the same bytes.
_OPTIONS: dict[str, Any] = {
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None}},
}
# matplotlib's own font lacks Chinese, Japanese and Korean; these serve where they are installed.
_FALLBACK_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic"),
    *("Arial Unicode MS", "WenQuanYi Zen Hei"),
)
_drawing = threading.Lock()  # matplotlib's settings are global, and the server has threads


def label_text(text: str, width: int, *, lines: int = 3) -> str:
    """A user's words, wrapped and cut to fit, without the control characters that break SVG."""
    printable = "".join(c if c.isprintable() else " " for c in text)
    wrapped = textwrap.wrap(" ".join(printable.split()), width) or [""]
    if len(wrapped) > lines:
        # Names often differ only at their end, so the middle goes.
        rest = " ".join(wrapped[lines - 1 :])
        wrapped[lines - 1 :] = [f"{rest[: width // 2]}…{rest[-(width // 2) :]}"]
    return "\n".join(wrapped)


@cache
def _fonts() -> list[str]:
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]


class Drawing:
    """A figure that is drawn and laid out once, however many formats it is saved in. PNG last."""

    def __init__(self, draw: Callable[["Figure"], None], size: tuple[float, float]) -> None:
        self._draw, self._size = draw, size
        self._files: dict[str, bytes] = {}

    def file(self, format: str) -> bytes:
        if format not in FORMATS:
            raise InputError(f'There is no format "{format}". Choose one of {", ".join(FORMATS)}.')
        if format not in self._files:
            with _drawing, _styled(), making_cycles():
                out = io.BytesIO()
                self._figure.savefig(out, format=format, **_OPTIONS[format])
            self._files[format] = out.getvalue()
            if format == "png":  # its pixels stay with the figure, which is full of cycles
                del self._figure
                gc.collect(1)
        return self._files[format]

    @cached_property
    def _figure(self) -> "Figure":
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        figure = Figure(figsize=self._size, layout="constrained")
        FigureCanvasAgg(figure)
        self._draw(figure)
        # Left in place, the engine would have each save draw the figure twice and lay it out anew.
        engine = figure.get_layout_engine()
        assert engine
        engine.execute(figure)
        figure.set_layout_engine(None)
        return figure


def _styled() -> AbstractContextManager[None]:
    import matplotlib
    from cycler import cycler

    style = {**_STYLE, "axes.prop_cycle": cycler(color=COLOURS), "font.family": _fonts()}
    return matplotlib.rc_context(style)


def render_figure(
    draw: Callable[["Figure"], None], *, format: str, size: tuple[float, float] = (7, 4)
) -> bytes:
    """Have `draw` fill an empty figure of `size` inches, and return it as a file's bytes."""
    return Drawing(draw, size).file(format)
