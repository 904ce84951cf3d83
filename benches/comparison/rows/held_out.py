"""Jobs on inputs that are only ever timed. Tuning on them would spoil what they show."""

from ..queries import steps
from ..queries.sources import FLOAT, INTEGER, TEXT, delimited, lines
from ..row import Row
from .commands import job

_COLUMNS = {
    "number": INTEGER,
    **dict.fromkeys(("day", "customer", "district", "remark"), TEXT),
    "amount": FLOAT,
    "items": INTEGER,
}
_ORDERS = delimited("held-out.csv", _COLUMNS, quoted=True, missing="")


def _stats(what: str, keys: str, values: str, names: str) -> Row:
    ours = f"tabmill stats --key {keys} --value {values} --stats {names} held-out.csv"
    query = steps.stats(_ORDERS, keys, values, names)
    return job(f"tabmill stats, {what}", "held-out.csv", ours, query, 2)


ROWS = [
    _stats("by day", "day", "amount,items", "sum,mean"),
    _stats("by customer", "customer", "amount", steps.DEFAULT_STATS),
    _stats("median by district", "district", "amount", "median"),
    job(
        "tabmill wordcount",
        "held-out.txt",
        "tabmill wordcount held-out.txt",
        steps.count(steps.words(lines("held-out.txt")), "word"),
        5,
    ),
]
