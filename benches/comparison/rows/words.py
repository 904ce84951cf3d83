"""Word count with each of its options, and the tasks that do little more than read."""

from ..duckdb import read_lines
from ..row import Command, Row
from .commands import ADD_COUNTS, COUNT_WORDS, duckdb_job, duckdb_task, ripgrep

_TEXTS = ("bible50.txt", "gcide5.txt", "russian56.txt", "chinese100.txt")
_SORTED = ("bible-words.sorted", "gcide-words.sorted")

# As much of UAX 29 as the texts that it is used on need.
_ASCII_WORD = r"(?-u)(?:[A-Za-z]+(?:[':.][A-Za-z]+)*|[0-9]+(?:[',.;][0-9]+)*)+"
_UNICODE_WORD = r"(?:\pL+(?:[':.’‘·]\pL+)*|\d+(?:[',.;’‘]\d+)*)+"

_PUNCTUATION_TO_SPACES = "replace(replace(replace(line, ',', ' '), '.', ' '), ';', ' ')"


def _words(file: str, line: str = "line") -> str:
    split = f"SELECT unnest(string_split({line}, ' ')) AS word FROM {read_lines(file)}"
    return f"({split}) WHERE word <> ''"


def _counts(file: str, line: str = "line") -> str:
    return f"SELECT word, count(*) FROM {_words(file, line)} GROUP BY word"


def _mapper(options: str, file: str, peer: Command, target: float = 1) -> Row:
    work = f"wordcount-mapper {options}".strip()
    return Row(work, file, Command(f"{work} <{file}", tidy=ADD_COUNTS), (peer,), target)


def _job(file: str, target: float, glob: str = "") -> Row:
    peer = duckdb_job(f"{_counts(file + glob)} ORDER BY word")
    ours = Command(f"tabmill wordcount {file}")
    return Row("tabmill wordcount", file, ours, (peer,), target, ordered=True)


def _count_reducer(file: str) -> Row:
    uniq = Command(f"uniq -c <{file}", "uniq -c", r"""mawk '{ print $2 "\t" $1 }'""")
    return Row("count-reducer", file, Command(f"count-reducer <{file}"), (uniq,), 2)


def _wc_reducer(file: str) -> Row:
    return Row(
        "wc-reducer",
        file,
        Command(f"wc-reducer <{file}"),
        (Command(f"dd bs=128K of=/dev/null status=none <{file}", "reading only"),),
        target=1 / 2,
        expected=Command(f"mawk '{{ n += NF }} END {{ print n }}' {file}"),
        repeats=5,
    )


def _cat_mapper(file: str) -> Row:
    ours, peer = (f"cat {file} | {middle} | cat" for middle in ("cat-mapper", "cat"))
    return Row("cat-mapper in a pipe", file, Command(ours), (Command(peer, "cat"),), ordered=True)


def _closure(role: str, file: str) -> Row:
    efflux = Command(f"efflux-{role} <{file}", "efflux 2")
    ours = Command(f"closure-{role} <{file}")
    return Row(f"a closure as {role}", file, ours, (efflux,), 5, ordered=True)


def _own_copy(file: str) -> Row:
    return Row(
        "tabmill new --from wordcount",
        file,
        Command(f"own-wordcount <{file}", tidy=ADD_COUNTS),
        (Command(f"wordcount-mapper <{file}", "the built-in", ADD_COUNTS),),
        target=1 / 1.1,
    )


ROWS = [
    *(_mapper("", file, duckdb_task(_counts(file)), 6) for file in _TEXTS),
    _mapper("", "bible50-crlf.txt", duckdb_task(_counts("bible50-crlf.txt"))),
    *(
        _mapper("--lowercase", file, duckdb_task(_counts(file, "lower(line)")))
        for file in ("bible50.txt", "russian56.txt")
    ),
    _mapper(
        "--split-on ',.;'",
        "bible50.txt",
        duckdb_task(_counts("bible50.txt", _PUNCTUATION_TO_SPACES)),
    ),
    _mapper("--unicode-words", "bible50.txt", ripgrep(_ASCII_WORD, "bible50.txt")),
    _mapper("--unicode-words", "russian56.txt", ripgrep(_UNICODE_WORD, "russian56.txt")),
    Row(
        "wordcount-mapper --no-combine",
        "bible50.txt",
        Command("wordcount-mapper --no-combine <bible50.txt"),
        (duckdb_task(f"SELECT word, 1 FROM {_words('bible50.txt')}"),),
        ordered=True,
    ),
    Row(
        "wordcount-mapper from a pipe",
        "bible50.txt",
        Command("cat bible50.txt | wordcount-mapper", tidy=ADD_COUNTS),
        (duckdb_task(_counts("/dev/stdin"), "cat bible50.txt | "),),
    ),
    *(_job(file, 5) for file in _TEXTS),
    _job("bible50.txt.gz", 1),
    _job("10000-files", 1, "/*"),
    Row(
        "tabmill wordcount from a pipe",
        "bible50.txt",
        Command("cat bible50.txt | tabmill wordcount -"),
        (duckdb_job(f"{_counts('/dev/stdin')} ORDER BY word", "cat bible50.txt | "),),
        ordered=True,
    ),
    Row(
        "tabmill wordcount",
        "bible-1kb.txt",
        Command("tabmill wordcount bible-1kb.txt"),
        (
            duckdb_job(f"{_counts('bible-1kb.txt')} ORDER BY word"),
            Command(f"{COUNT_WORDS} bible-1kb.txt | sort", "mawk and sort"),
        ),
        ordered=True,
        repeats=50,
    ),
    *map(_count_reducer, _SORTED),
    *map(_wc_reducer, ("bible50.txt", "russian56.txt")),
    *map(_cat_mapper, ("bible50.txt", "gcide5.txt")),
    # A tenth of the usual input, because efflux makes a system call for each pair.
    _closure("mapper", "bible5.txt"),
    _closure("reducer", "bible-words.sorted"),
    _own_copy("gcide5.txt"),
]
