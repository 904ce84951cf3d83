"""Commands that several sections share."""

from shlex import quote

from .. import duckdb
from ..row import Command

# A mapper may print a key several times, or print partials. These finish its job.
ADD_COUNTS = "sort -S 1G | count-reducer"
MERGE_PARTIALS = "sort -S 1G | stats-reducer"

COUNT_LINES = r"""mawk '{ n[$0]++ } END { for (k in n) print k "\t" n[k] }'"""
COUNT_WORDS = (
    "mawk '{ for (i = 1; i <= NF; i++) n[$i]++ }"
    r""" END { for (k in n) print k "\t" n[k] }'"""
)
CSV_TO_TSV = r"csv2tsv --newline-replacement '\n' | tail -n +2"


def duckdb_task(query: str, before: str = "") -> Command:
    """DuckDB as a task's peer. `before` may be a pipe into it."""
    return Command(before + duckdb.copy(query, setup="SET threads=1;"), "DuckDB, 1 thread")


def duckdb_job(query: str, before: str = "") -> Command:
    """DuckDB as a job's peer. `before` may be a pipe into it."""
    return Command(before + duckdb.copy(query), "DuckDB")


def ripgrep(pattern: str, file: str, options: str = "") -> Command:
    """Ripgrep, printing each match. The time to count them is not held against it."""
    script = f"rg --no-config --text -o {options} {quote(pattern)} <{file}"
    return Command(script, "rg -o", COUNT_LINES)


def xan(arguments: str) -> Command:
    """One of xan's commands that print CSV with a header."""
    return Command(f"xan {arguments}", f"xan {arguments.split()[0]}", CSV_TO_TSV)
