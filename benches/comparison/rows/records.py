"""Jobs over an Apache access log and JSON lines."""

from shlex import quote

from ..queries import steps
from ..queries.engines import Query
from ..queries.sources import FLOAT, INTEGER, LARGE, TEXT, delimited, json_lines, lines
from ..row import Row
from .commands import job

_REQUEST = r'^\S+ \S+ \S+ \[[^\]]+\] "\S+ (\S+) [^"]*" (\d+) (\S+)'
_PATTERN = f"--pattern {quote(_REQUEST)}"
_MATCHED = steps.groups(lines("access.log"), _REQUEST, "url,status,size")

# A log can also be read as CSV with spaces, which is far less work than a pattern for both sides.
_LOG_COLUMNS = ("host", "ident", "who", "day", "zone", "request", "status", "size", "via", "agent")
_SPLIT = delimited(
    "access.log",
    dict.fromkeys(_LOG_COLUMNS, TEXT) | {"status": INTEGER, "size": LARGE},
    " ",
    header=False,
    quoted=True,
    missing="-",
)

_ORDERS = json_lines("events.jsonl", id=("user.id", TEXT), total=("order.total", FLOAT))


def _job(work: str, file: str, arguments: str, query: Query) -> Row:
    return job(work, file, f"tabmill {arguments} {file}", query, 2)


ROWS = [
    _job(
        "tabmill count --pattern, top 100 URLs",
        "access.log",
        f"count {_PATTERN} --key 1 --top 100",
        steps.count(_MATCHED, "url", top=100),
    ),
    _job(
        "tabmill stats --pattern, bytes per status",
        "access.log",
        f"stats {_PATTERN} --key 2 --value 3 --stats count,sum",
        steps.stats(steps.integer(_MATCHED, "size", "n"), "status", "n", "count,sum"),
    ),
    _job(
        "tabmill stats --delimiter, bytes per status",
        "access.log",
        "stats --delimiter ' ' --key 7 --value 8 --stats count,sum",
        steps.stats(_SPLIT, "status", "size", "count,sum"),
    ),
    _job(
        "tabmill stats, nested fields",
        "events.jsonl",
        "stats --format jsonl --key user.id --value order.total --stats count,sum",
        steps.stats(_ORDERS, "id", "total", "count,sum"),
    ),
    _job(
        "tabmill count, a top-level field",
        "events.jsonl",
        "count --format jsonl --key kind",
        steps.count(json_lines("events.jsonl", kind=("kind", TEXT)), "kind"),
    ),
]
