"""Fails unless two TSV files hold the same table. Fractions need only be close."""

# mypy: disable-error-code="import-not-found"

import sys
from argparse import ArgumentParser

import polars as pl

_MISSING = ["", r"\N", "NaN", "nan"]

_SAMPLE = 100_000
"""The rows that show which columns are fractions. A wrong guess can fail a check, but pass none."""


def _scan(path: str) -> pl.LazyFrame:
    return pl.scan_csv(
        path,
        separator="\t",
        has_header=False,
        quote_char=None,
        infer_schema=False,
        null_values=_MISSING,
    )


def _is_fraction(columns: list[pl.Series]) -> bool:
    """Whether the same column of each table is all numbers, and any of them has a point."""
    return any(column.str.contains(".", literal=True).any() for column in columns) and all(
        column.cast(pl.Float64, strict=False).null_count() == column.null_count()
        for column in columns
    )


def _digest(table: pl.LazyFrame, fractions: list[str], ordered: bool) -> pl.DataFrame:
    """Each row's number, its fractions, and one hash of the fields that must be equal."""
    exact = [name for name in table.collect_schema() if name not in fractions]
    hashed = pl.concat_str(pl.lit(""), pl.col(exact).fill_null(""), separator="\t").hash()
    rows = table.select(pl.col(fractions).cast(pl.Float64), exact=hashed).with_row_index()
    digest = rows.collect(engine="streaming")
    if ordered:
        return digest
    # Any order will do that is the same for both, and one number sorts fastest.
    digest = digest.sort("exact")
    has_ties = (digest["exact"] == digest["exact"].shift()).any()
    return digest.sort("exact", *fractions) if has_ties else digest


def _difference(tables: list[pl.LazyFrame], tolerance: float, ordered: bool) -> str | None:
    starts = [table.head(_SAMPLE).collect() for table in tables]
    if starts[0].width != starts[1].width:
        return f"{starts[0].width} columns, not {starts[1].width}"
    names = starts[0].columns
    fractions = [name for name in names if _is_fraction([start[name] for start in starts])]
    left, right = digests = [_digest(table, fractions, ordered) for table in tables]
    if left.height != right.height:
        return f"{left.height} rows, not {right.height}"
    same = left["exact"] == right["exact"]
    for name in fractions:
        close = left[name].is_close(right[name], rel_tol=tolerance, abs_tol=1e-9)
        same &= left[name].eq_missing(right[name]) | close.fill_null(False)
    if same.all():
        return None
    ours, theirs = (
        table.slice(digest["index"][same.arg_min()], 1).collect().row(0)
        for table, digest in zip(tables, digests)
    )
    return f"{ours}, not {theirs}"


def _main() -> str | None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs=2)
    parser.add_argument("--tolerance", type=float, required=True)
    parser.add_argument("--ordered", action="store_true")
    options = parser.parse_args()
    return _difference(list(map(_scan, options.files)), options.tolerance, options.ordered)


if __name__ == "__main__":
    sys.exit(_main())
