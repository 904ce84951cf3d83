"""Draws each speed ratio as a bar on a logarithmic scale, with its target."""

import math
from html import escape

from .report import times
from .row import Measure, Row
from .rows import SECTIONS

_WIDTH, _LEFT, _RIGHT, _TOP, _STEP = 1040, 420, 800, 66, 18
_TICKS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)

_STYLE = """<style>
text { font: 12px sans-serif; fill: #1f2328 } .heading { font-weight: bold } .quiet { fill: #59636e }
.grid { stroke: #d1d9e0 } .target { stroke: #1f2328; stroke-width: 2 }
.met { fill: #4493f8 } .missed { fill: #e16f24 }
</style>"""


def draw(figures: dict[str, tuple[float, str]]) -> str:
    """The chart of each row's ratio and peer, as an SVG document."""
    shapes, y = [], _TOP
    for title, rows in SECTIONS.items():
        races = [
            row
            for row in rows
            if row.name in figures and row.peers and row.measure is Measure.SECONDS
        ]
        if races:
            shapes.append(_text(12, y + 6, title, "heading"))
            y += _STEP + 6
        for row in races:
            shapes += _bar(row, *figures[row.name], y)
            y += _STEP
    legend = "Bars start at equal speed. A black mark is the target; orange is a miss."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {y}" width="{_WIDTH}">',
            _STYLE,
            f'<rect width="{_WIDTH}" height="{y}" fill="white"/>',
            _text(12, 16, "How many times as fast as its peer tabmill is", "heading"),
            _text(_LEFT, 16, legend, "quiet"),
            *(_line(_x(tick), _TOP - 12, y - 6, "grid") for tick in _TICKS),
            *(_text(_x(tick), _TOP - 22, times(tick), "quiet", "middle") for tick in _TICKS),
            *shapes,
            "</svg>\n",
        ]
    )


def _bar(row: Row, ratio: float, peer: str, y: int) -> list[str]:
    left, right = sorted((_x(1), _x(ratio)))
    kind = "met" if ratio >= float(times(row.target).removesuffix("x")) else "missed"
    return [
        _text(_LEFT - 10, y, row.name, anchor="end"),
        f'<rect x="{left}" y="{y - 6}" width="{max(right - left, 2)}" height="12" class="{kind}"/>',
        _line(_x(row.target), y - 8, y + 8, "target"),
        _text(_RIGHT + 46, y, times(ratio), anchor="end"),
        _text(_RIGHT + 52, y, peer, "quiet"),
    ]


def _x(ratio: float) -> int:
    share = math.log(ratio / _TICKS[0], _TICKS[-1] / _TICKS[0])
    return round(_LEFT + (_RIGHT - _LEFT) * min(max(share, 0), 1))


def _line(x: int, top: int, bottom: int, kind: str) -> str:
    return f'<line x1="{x}" y1="{top}" x2="{x}" y2="{bottom}" class="{kind}"/>'


def _text(x: int, y: int, text: str, kind: str = "", anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y + 4}" class="{kind}" text-anchor="{anchor}">{escape(text)}</text>'
