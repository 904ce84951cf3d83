"""Shows results as lines on the terminal and as tables in the performance page."""

import math
from pathlib import Path

from .results import Result, Results
from .row import Measure, Row
from .rows import ROWS, SECTIONS
from .workspace import Failure

_BEGIN = "<!-- begin: written by benches/compare --publish -->"
_END = "<!-- end: written by benches/compare --publish -->"

NAME_WIDTH = max(len(row.name) for row in ROWS)


def times(ratio: float) -> str:
    """A ratio, rounded down so that a miss never looks like its target."""
    scale = 100 if ratio < 10 else 10
    return f"{math.floor(ratio * scale + 1e-9) / scale:g}x"


def line(row: Row, result: Result) -> str:
    """A result on one line."""
    return (
        f"{'ok  ' if result.meets(row) else 'MISS'} {row.name:{NAME_WIDTH}}"
        f" {times(result.ratio):>6} target {times(row.target):>5}"
        f" {_figure(row, result.ours):>9} against {_figure(row, result.theirs):>9}, {result.peer}"
    )


def rewrite_page(page: Path, results: Results) -> None:
    """Replaces what stands between the page's two markers."""
    before, begin, rest = page.read_text().partition(_BEGIN)
    _, end, after = rest.partition(_END)
    if not end:
        raise Failure(f"{page} needs the line {_BEGIN} and, below it, {_END}")
    page.write_text(f"{before}{begin}\n{_tables(results)}\n{end}{after}")


def _tables(results: Results) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in sorted(results.versions.items()))
    lines = ["", f"Hardware: {results.hardware}.", "", f"Peers: {versions}.", ""]
    for title, rows in SECTIONS.items():
        lines += [
            f"### {title}",
            "",
            "| Work | Input | tabmill | Against | Its figure | Ratio | Target |",
            "|---|---|--:|---|--:|--:|--:|",
            *(_table_row(row, results.rows.get(row.name)) for row in rows),
            "",
        ]
    return "\n".join(lines)


def _table_row(row: Row, result: Result | None) -> str:
    cells = ["not measured", "", "", ""]
    if result:
        ratio = times(result.ratio) if result.meets(row) else f"**{times(result.ratio)}, missed**"
        cells = [_figure(row, result.ours), result.peer, _figure(row, result.theirs), ratio]
    return f"| {' | '.join([row.work, row.input, *cells, times(row.target)])} |"


def _figure(row: Row, value: float) -> str:
    if row.measure is Measure.MEBIBYTES:
        return f"{value:.1f} MiB"
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"
