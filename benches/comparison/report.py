"""Shows results as lines on the terminal and as tables in the performance page."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from . import programs, release
from .results import Result, Results
from .row import Measure, Row
from .rows import ROWS, SECTIONS, h2o
from .workspace import Failure

_BEGIN = "<!-- begin: written by benches/compare --publish -->"
_END = "<!-- end: written by benches/compare --publish -->"

_NAME_WIDTH = max(len(row.name) for row in ROWS)


def times(ratio: float) -> str:
    """A ratio, rounded down so that a miss never looks like its target."""
    scale = 100 if ratio < 10 else 10
    return f"{math.floor(ratio * scale + 1e-9) / scale:g}x"


def line(row: Row, result: Result) -> str:
    """A result on one line."""
    verdict = "MISS" if not result.meets(row) else "SLOW" if result.regressed else "ok  "
    return (
        f"{verdict} {row.name:{_NAME_WIDTH}}"
        f" {times(result.ratio):>6} target {times(row.target):>5}"
        f" {_figure(row, result.ours):>9} against {_figure(row, result.theirs):>9}, {result.peer}"
    ) + (f"; {release.VERSION} {_figure(row, result.release)}" if result.release else "")


def details(row: Row, peers: dict[str, float], seconds: float) -> str:
    """How long the row took, and each peer's figure if several ran."""
    figures = [f"{peer} {_figure(row, value)}" for peer, value in peers.items() if len(peers) > 1]
    return f"[{'; '.join([f'took {seconds:.0f} s', *figures])}]"


def commands(row: Row) -> str:
    """The scripts of a row."""
    sides = (f"  {side.label}: {side.script}" for side in (row.ours, *row.peers))
    return "\n".join([row.name, *sides])


@dataclass(frozen=True)
class Mean:
    """The verdict on a geometric mean."""

    sentence: str
    missed: bool


def h2o_mean(results: dict[str, Result]) -> Mean:
    """The geometric mean of the H2O rows. It can only be a miss when all of them were measured."""
    ratios = [results[row.name].ratio for row in h2o.ROWS if row.name in results]
    if not ratios:
        return Mean("No H2O row was measured.", False)
    mean = geometric_mean(ratios)
    missed = len(ratios) == len(h2o.ROWS) and mean < h2o.MEAN_TARGET
    return Mean(
        f"The geometric mean of {len(ratios)} of the {len(h2o.ROWS)} H2O rows is {times(mean)}."
        f" Its target is {times(h2o.MEAN_TARGET)}{', which is missed' * missed}.",
        missed,
    )


def rewrite_page(page: Path, results: Results, commit: str) -> None:
    """Replaces each table between the page's two markers that has a result, and keeps the others."""
    before, begin, rest = page.read_text().partition(_BEGIN)
    old, end, after = rest.partition(_END)
    if not end:
        raise Failure(f"{page} needs the line {_BEGIN} and, below it, {_END}")
    tables = dict(section.split("\n", 1) for section in old.split("\n### ")[1:])
    for title, rows in SECTIONS.items():
        if title not in tables or any(row.name in results.rows for row in rows):
            tables[title] = _table(rows, results, commit)
    text = "".join(f"\n### {title}\n{tables[title]}" for title in SECTIONS)
    page.write_text(f"{before}{begin}\n{text}{end}{after}")


def published(page: Path) -> dict[str, tuple[float, str]]:
    """The ratio and the peer that the page shows for each row, by its name."""
    row = r"^\| (.+?) \| (\S+) \| [^|]+ \| ([^|]+) \| [^|]+ \| \**([\d.]+)x"
    return {
        f"{work}: {file}": (float(ratio), peer)
        for work, file, peer, ratio in re.findall(row, page.read_text(), re.MULTILINE)
    }


def _table(rows: list[Row], results: Results, commit: str) -> str:
    needs = set().union(*(row.words() for row in rows))
    peers = [name for name in sorted(results.versions) if programs.is_among(name, needs)]
    versions = "".join(f"; {name} {results.versions[name]}" for name in peers)
    lines = [
        "",
        f"| Work | Input | tabmill | Against | Its figure | Ratio | Target | {release.VERSION} |",
        "|---|---|--:|---|--:|--:|--:|--:|",
        *(_table_row(row, results.rows.get(row.name)) for row in rows),
        "",
        *([h2o_mean(results.rows).sentence, ""] if rows is h2o.ROWS else []),
        f"Measured at commit {commit}, on {results.hardware}{versions}.",
        "",
    ]
    return "\n".join(lines)


def _table_row(row: Row, result: Result | None) -> str:
    cells, before = ["not measured", "", "", ""], ""
    if result and result.release:
        before = _figure(row, result.release)
        before = f"**{before}, faster**" if result.regressed else before
    if result:
        ratio = times(result.ratio) if result.meets(row) else f"**{times(result.ratio)}, missed**"
        cells = [_figure(row, result.ours), result.peer, _figure(row, result.theirs), ratio]
    return f"| {' | '.join([row.work, row.input, *cells, times(row.target), before])} |"


def _figure(row: Row, value: float) -> str:
    if row.measure is Measure.MEBIBYTES:
        return f"{value:.1f} MiB"
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"
