"""Fails unless two TSV files hold the same table. Fractions need only be close."""

# mypy: disable-error-code="import-not-found"

import sys
from argparse import ArgumentParser

import polars as pl

_MISSING = ["", r"\N", "NaN", "nan"]


def _read(path: str) -> pl.DataFrame:
    return pl.read_csv(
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


def _difference(tables: list[pl.DataFrame], tolerance: float, ordered: bool) -> str | None:
    if tables[0].shape != tables[1].shape:
        return f"rows and columns: {tables[0].shape}, not {tables[1].shape}"
    names = tables[0].columns
    fractions = [name for name in names if _is_fraction([table[name] for table in tables])]
    exact = [name for name in names if name not in fractions]
    tables = [table.cast(dict.fromkeys(fractions, pl.Float64)) for table in tables]
    if not ordered:
        # Any order will do that is the same for both, and one number sorts fastest.
        order = pl.struct(exact).hash() if exact else fractions
        tables = [table.sort(order) for table in tables]
    left, right = tables
    for name in names:
        same = left[name].eq_missing(right[name])
        if name in fractions:
            close = left[name].is_close(right[name], rel_tol=tolerance, abs_tol=1e-9)
            same |= close.fill_null(False)
        if not same.all():
            row = same.arg_min()
            return f"{left.row(row)}, not {right.row(row)}"
    return None


def _main() -> str | None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs=2)
    parser.add_argument("--tolerance", type=float, required=True)
    parser.add_argument("--ordered", action="store_true")
    options = parser.parse_args()
    return _difference(list(map(_read, options.files)), options.tolerance, options.ordered)


if __name__ == "__main__":
    sys.exit(_main())
