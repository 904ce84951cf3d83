"""Word count with each of its options, and the tasks that do little more than read."""

from ..inputs import STOP_WORDS
from ..queries import steps
from ..queries.engines import Query
from ..queries.sources import INTEGER, TEXT, delimited, lines, named_lines, piped
from ..row import Command, Row
from .commands import ADD_COUNTS, COUNT_WORDS, job, ripgrep, since_release, task

_TEXTS = ("bible50.txt", "gcide5.txt", "russian56.txt", "chinese100.txt")
_SORTED = ("bible-words.sorted", "gcide-words.sorted")

# As much of UAX 29 as the texts that it is used on need.
_ASCII_WORD = r"(?-u)(?:[A-Za-z]+(?:[':.][A-Za-z]+)*|[0-9]+(?:[',.;][0-9]+)*)+"
_UNICODE_WORD = r"(?:\pL+(?:[':.’‘·]\pL+)*|\d+(?:[',.;’‘]\d+)*)+"


def _counts(text: Query, *, ordered: bool = False) -> Query:
    return steps.count(steps.words(text), "word", ordered=ordered)


def _mapper(options: str, file: str, query: Query, target: float = 1, *others: Command) -> Row:
    work = f"wordcount-mapper {options}".strip()
    return task(work, file, Command(f"{work} <{file}", tidy=ADD_COUNTS), query, target, *others)


def _unicode_words(file: str, pattern: str) -> Row:
    query = steps.count(steps.matches(lines(file), pattern), "word", ordered=False)
    return _mapper("--unicode-words", file, query, 1, ripgrep(pattern, file))


def _job(file: str, target: float, glob: str = "") -> Row:
    query = _counts(lines(file + glob), ordered=True)
    return job("tabmill wordcount", file, f"tabmill wordcount {file}", query, target)


def _count_reducer(file: str) -> Row:
    uniq = Command(f"uniq -c <{file}", "uniq -c", r"""mawk '{ print $2 "\t" $1 }'""")
    pairs = delimited(file, {"k": TEXT, "n": INTEGER}, "\t", header=False, raw=True)
    query = steps.stats(pairs, "k", "n", "sum", ordered=False)
    return task("count-reducer", file, Command(f"count-reducer <{file}"), query, 2, uniq)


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
        against_release=False,
    )


def _terms(option: str, file: str, query: Query) -> Row:
    work = f"tabmill wordcount {option}"
    return since_release(
        job(work.removesuffix(" stop-words.txt"), file, f"{work} {file}", query, 2)
    )


_BIBLE = lines("bible50.txt")

TERM_ROWS = [
    _terms("--ngram 2", "bible50.txt", steps.count(steps.word_pairs(_BIBLE), "word")),
    _terms(
        "--stop-words stop-words.txt", "bible50.txt", steps.without(_counts(_BIBLE), STOP_WORDS)
    ),
    _terms(
        "--per-file",
        "100-files",
        steps.count(steps.words(named_lines("100-files"), "file"), "word,file"),
    ),
]

ROWS = [
    *(_mapper("", file, _counts(lines(file)), 6) for file in _TEXTS),
    _mapper("", "bible50-crlf.txt", _counts(lines("bible50-crlf.txt"))),
    *(
        _mapper("--lowercase", file, _counts(steps.lowercase(lines(file))))
        for file in ("bible50.txt", "russian56.txt")
    ),
    _mapper("--split-on ',.;'", "bible50.txt", _counts(steps.blank(_BIBLE, ",.;"))),
    _unicode_words("bible50.txt", _ASCII_WORD),
    _unicode_words("russian56.txt", _UNICODE_WORD),
    Row(
        "wordcount-mapper --no-combine",
        "bible50.txt",
        Command("wordcount-mapper --no-combine <bible50.txt"),
        steps.with_one(steps.words(_BIBLE)).peers(one_thread=True),
        ordered=True,
        written=True,
    ),
    task(
        "wordcount-mapper from a pipe",
        "bible50.txt",
        Command("cat bible50.txt | wordcount-mapper", tidy=ADD_COUNTS),
        piped("bible50.txt", _counts(_BIBLE)),
        1,
    ),
    *(_job(file, 5) for file in _TEXTS),
    _job("bible50.txt.gz", 1),
    _job("10000-files", 1, "/*"),
    job(
        "tabmill wordcount from a pipe",
        "bible50.txt",
        "cat bible50.txt | tabmill wordcount -",
        piped("bible50.txt", _counts(_BIBLE, ordered=True)),
        1,
    ),
    # This is all start-up, which the engines' figures leave out.
    Row(
        "tabmill wordcount",
        "bible-1kb.txt",
        Command("tabmill wordcount bible-1kb.txt"),
        (Command(f"{COUNT_WORDS} bible-1kb.txt | sort", "mawk and sort"),),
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
