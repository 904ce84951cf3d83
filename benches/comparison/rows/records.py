"""Jobs over an Apache access log and JSON lines."""

from shlex import quote

from ..duckdb import read_csv, read_lines
from ..row import Command, Row
from .commands import duckdb_job

_REQUEST = r'^\S+ \S+ \S+ \[[^\]]+\] "\S+ (\S+) [^"]*" (\d+) (\S+)'
_PATTERN = f"--pattern {quote(_REQUEST)}"
_MATCHED = (
    f"(SELECT unnest(regexp_extract(line, '{_REQUEST}', ['url', 'status', 'size']))"
    f" FROM {read_lines('access.log')})"
)

# A log can also be read as CSV with spaces, which is far less work than a pattern for both sides.
_LOG_COLUMNS = ("host", "ident", "user", "time", "zone", "request", "status", "size", "from", "by")
_SPLIT = read_csv(
    "access.log",
    dict.fromkeys(_LOG_COLUMNS, "VARCHAR") | {"status": "INTEGER", "size": "INTEGER"},
    """header=false, delim=' ', quote='"', nullstr='-'""",
)


def _events(**columns: str) -> str:
    return f"read_json('events.jsonl', format='newline_delimited', columns={columns})"


def _job(work: str, file: str, arguments: str, query: str) -> Row:
    ours = Command(f"tabmill {arguments} {file}")
    return Row(work, file, ours, (duckdb_job(query),), target=2, ordered=True)


ROWS = [
    _job(
        "tabmill count --pattern, top 100 URLs",
        "access.log",
        f"count {_PATTERN} --key 1 --top 100",
        f"SELECT url, count(*) AS n FROM {_MATCHED} GROUP BY url ORDER BY n DESC, url LIMIT 100",
    ),
    _job(
        "tabmill stats --pattern, bytes per status",
        "access.log",
        f"stats {_PATTERN} --key 2 --value 3 --stats count,sum",
        "SELECT status, count(n), sum(n)"
        f" FROM (SELECT status, try_cast(size AS INTEGER) AS n FROM {_MATCHED})"
        " GROUP BY status ORDER BY status",
    ),
    _job(
        "tabmill stats --delimiter, bytes per status",
        "access.log",
        "stats --delimiter ' ' --key 7 --value 8 --stats count,sum",
        f"SELECT status, count(size), sum(size) FROM {_SPLIT} GROUP BY status ORDER BY status",
    ),
    _job(
        "tabmill stats, nested fields",
        "events.jsonl",
        "stats --format jsonl --key user.id --value order.total --stats count,sum",
        'SELECT e.user.id, count(*), sum(e."order".total)'
        f" FROM {_events(user='STRUCT(id VARCHAR)', order='STRUCT(total DOUBLE)')} e"
        " GROUP BY 1 ORDER BY 1",
    ),
    _job(
        "tabmill count, a top-level field",
        "events.jsonl",
        "count --format jsonl --key kind",
        f"SELECT kind, count(*) FROM {_events(kind='VARCHAR')} GROUP BY kind ORDER BY kind",
    ),
]
