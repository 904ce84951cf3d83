"""The mappers that search."""

from shlex import quote

from ..queries import steps
from ..queries.engines import Query
from ..queries.sources import lines
from ..row import Command, Row
from .commands import ADD_COUNTS, ripgrep, task

# Ripgrep is twice as fast for knowing that no directive in this input is indented.
_USING = r"(?-u)^(?:global )?using (?:static )?(?:\w+ = )?([\w.]+);"
_GET = '"GET ([^ ]+)'
_CITIES = "jerusalem|babylon"


def _search(work: str, file: str, ours: str, found: Query, target: float, rg: Command) -> Row:
    mapper = Command(f"{ours} <{file}", tidy=ADD_COUNTS)
    return task(work, file, mapper, steps.count(found, "word", ordered=False), target, rg)


def _regex(kind: str, pattern: str, file: str, target: float) -> Row:
    ours, found = f"regex-mapper {quote(pattern)}", steps.matches(lines(file), pattern)
    return _search(f"regex-mapper, {kind}", file, ours, found, target, ripgrep(pattern, file))


def _group(work: str, file: str, ours: str, pattern: str) -> Row:
    found = steps.groups(lines(file), pattern, "word")
    return _search(work, file, ours, found, 1, ripgrep(pattern, file, "-r '$1'"))


ROWS = [
    _regex("dense matches", "[A-Z][a-z]+", "bible50.txt", 2),
    _regex("dense matches", r"\p{Lu}\p{Ll}+", "russian56.txt", 2),
    _regex("dense matches", r"[0-9]+\.[0-9]+\.[0-9]+\.[0-9]+", "access.log", 2),
    _regex("dense matches", r"\p{Han}{2}", "chinese100.txt", 2),
    _regex("rare matches", "Mahershalalhashbaz", "bible50.txt", 1),
    _regex("rare matches", "[a-z]+ographer", "gcide5.txt", 1),
    _search(
        "regex-mapper, --ignore-case",
        "bible50.txt",
        f"regex-mapper --ignore-case {quote(_CITIES)}",
        steps.matches(lines("bible50.txt"), f"(?i){_CITIES}"),
        1,
        ripgrep(_CITIES, "bible50.txt", "-i"),
    ),
    _group("regex-mapper, --group", "access.log", f"regex-mapper --group 1 {quote(_GET)}", _GET),
    _group("namespace-mapper", "sources.cs", "namespace-mapper", _USING),
]
