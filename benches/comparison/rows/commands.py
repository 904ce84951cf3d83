"""Commands and kinds of row that several sections share."""

from dataclasses import replace
from shlex import quote

from ..queries.engines import Query
from ..row import Command, Row

# A mapper may print a key several times, or print partials. These finish its job.
ADD_COUNTS = "sort -S 1G | count-reducer"
MERGE_PARTIALS = "sort -S 1G | stats-reducer"

COUNT_LINES = r"""mawk '{ n[$0]++ } END { for (k in n) print k "\t" n[k] }'"""
COUNT_WORDS = (
    "mawk '{ for (i = 1; i <= NF; i++) n[$i]++ }"
    r""" END { for (k in n) print k "\t" n[k] }'"""
)
CSV_TO_TSV = r"csv2tsv --newline-replacement '\n' | tail -n +2"


def job(work: str, file: str, script: str, query: Query, target: float, *others: Command) -> Row:
    """One of our jobs against the engines on all cores. Each writes an ordered result."""
    peers = (*query.peers(), *others)
    return Row(work, file, Command(script), peers, target, ordered=True, written=True)


def since_release(row: Row) -> Row:
    """For work that the last release cannot do."""
    return replace(row, against_release=False)


def by_number(row: Row) -> Row:
    """For keys that are numbers, which the engines order by value and we by their bytes."""
    return replace(row, ours=replace(row.ours, tidy="sort -c stdout; cat"), ordered=False)


def task(work: str, file: str, ours: Command, query: Query, target: float, *others: Command) -> Row:
    """One of our tasks against the engines on one thread."""
    return Row(work, file, ours, (*query.peers(one_thread=True), *others), target, written=True)


def ripgrep(pattern: str, file: str, options: str = "") -> Command:
    """Ripgrep, printing each match. The time to count them is not held against it."""
    script = f"rg --no-config --text -o {options} {quote(pattern)} <{file}"
    return Command(script, "rg -o", COUNT_LINES, one_thread=True)


def xan(arguments: str) -> Command:
    """One of xan's commands that print CSV with a header."""
    return Command(f"xan {arguments}", f"xan {arguments.split()[0]}", CSV_TO_TSV)
