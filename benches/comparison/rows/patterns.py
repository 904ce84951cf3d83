"""The mappers that search."""

from shlex import quote

from ..row import Command, Row
from .commands import ADD_COUNTS, ripgrep

# Ripgrep is twice as fast for knowing that no directive in this input is indented.
_USING = r"(?-u)^(?:global )?using (?:static )?(?:\w+ = )?([\w.]+);"


def _regex(kind: str, pattern: str, file: str, target: float, ours: str = "", rg: str = "") -> Row:
    mapper = Command(f"regex-mapper {ours} {quote(pattern)} <{file}", tidy=ADD_COUNTS)
    return Row(f"regex-mapper, {kind}", file, mapper, (ripgrep(pattern, file, rg),), target)


ROWS = [
    _regex("dense matches", "[A-Z][a-z]+", "bible50.txt", 2),
    _regex("dense matches", r"\p{Lu}\p{Ll}+", "russian56.txt", 2),
    _regex("dense matches", r"[0-9]+\.[0-9]+\.[0-9]+\.[0-9]+", "access.log", 2),
    _regex("dense matches", r"\p{Han}{2}", "chinese100.txt", 2),
    _regex("rare matches", "Mahershalalhashbaz", "bible50.txt", 1),
    _regex("rare matches", "[a-z]+ographer", "gcide5.txt", 1),
    _regex("--ignore-case", "jerusalem|babylon", "bible50.txt", 1, "--ignore-case", "-i"),
    _regex("--group", '"GET ([^ ]+)', "access.log", 1, "--group 1", "-r '$1'"),
    Row(
        "namespace-mapper",
        "sources.cs",
        Command("namespace-mapper <sources.cs", tidy=ADD_COUNTS),
        (ripgrep(_USING, "sources.cs", "-r '$1'"),),
    ),
]
