"""Checks that two answers agree, whatever their order of lines and format of numbers."""

import filecmp
import math
from itertools import zip_longest
from pathlib import Path
from shlex import quote

from .row import Row
from .workspace import Failure, Workspace


def check(row: Row, answer: Path, expected: Path, workspace: Workspace) -> None:
    """Fails at the first line that differs. May sort both files in place."""
    if not expected.stat().st_size:
        raise Failure("the expected answer is empty, so it proves nothing")
    if filecmp.cmp(answer, expected, shallow=False):
        return
    if not row.ordered:
        for file in (answer, expected):
            name = quote(file.name)
            workspace.shell(f"sort -S 1G -o {name} {name}", file.parent)
    with answer.open("rb") as ours, expected.open("rb") as theirs:
        for number, (left, right) in enumerate(zip_longest(ours, theirs, fillvalue=b""), 1):
            if left != right and not _same_line(left, right, row.tolerance):
                raise Failure(
                    f"answers differ at line {number}: {left[:200]!r}, not {right[:200]!r}"
                )


def _same_line(left: bytes, right: bytes, tolerance: float) -> bool:
    lefts, rights = left.split(b"\t"), right.split(b"\t")
    return len(lefts) == len(rights) and all(
        _same_field(one, other, tolerance) for one, other in zip(lefts, rights, strict=True)
    )


def _same_field(left: bytes, right: bytes, tolerance: float) -> bool:
    """Text and whole numbers must be equal; a fraction need only be close."""
    if left == right or b"." not in left + right:
        return left == right
    try:
        return math.isclose(float(left), float(right), rel_tol=tolerance, abs_tol=1e-9)
    except ValueError:
        return False
