"""Peak memory on the hardest inputs, growth with ten times the input, and start-up time."""

from dataclasses import replace

from ..queries import steps
from ..queries.engines import Query
from ..queries.sources import FLOAT, TEXT, delimited, tsv
from ..row import PEAK, Command, Measure, Row
from . import h2o
from .commands import ADD_COUNTS, MERGE_PARTIALS
from .engines import PARTS, SUM, streaming_flags

_TOTALS = r"""mawk '{ n += $NF } END { print NR "\t" n }'"""
_LAST_TWO = r"""mawk '{ print $(NF - 1) "\t" $NF }'"""

_DISTINCT_WORDS = "seq 10000000 29999999"
_LONG_LINE = r"head -c 300000000 <(yes 'to be or not to' | tr '\n' ' ')"
_ONE_KEY = r"head -n 50000000 <(yes $'key\t3')"
_SKETCHES = "--stats approx-p99,approx-distinct"


def _peak(task: str, what: str, source: str, answer: str, tidy: str = "") -> Row:
    return Row(
        f"peak memory of {task.split()[0]}",
        what,
        Command(f"{source} | {PEAK} {task}", tidy=tidy),
        limit=96,
        measure=Measure.MEBIBYTES,
        expected=Command(f"printf '{answer}\\n'"),
    )


def _sketches(task: str, source: str, tidy: str) -> Row:
    # The points make these fractions, to which the tolerance applies.
    row = _peak(task, "sketches of 100 M values", source, r"99000000.0\t100000000.0", tidy)
    return replace(row, tolerance=0.03)


def _ten_runs(command: str, file: str) -> str:
    return f"for _ in {{1..10}}; do {command} {file}; done"


def _linear(work: str, small: str, large: str, tidy: str) -> Row:
    return Row(
        f"linear time of {work.split(' --')[0]}",
        large,
        Command(f"{work} {large}", tidy=tidy),
        (Command(_ten_runs(work, small), "ten runs on a tenth", tidy),),
        target=1 / 1.15,
    )


def _against_a_tenth(work: str, command: str, large: str, expected: Command, tidy: str = "") -> Row:
    tenth = f"{command} {large.replace('.', '-tenth.')}"
    return Row(
        f"linear time of {work}",
        large,
        Command(f"{command} {large}", tidy=tidy),
        (Command(tenth, "ten times a tenth's", weight=10),),
        target=1 / 1.15,
        expected=expected,
        written=True,
        against_release=False,
    )


def _linear_question(question: h2o.Question) -> Row:
    expected = question.row("h2o.csv").peers[0]
    return _against_a_tenth(f"H2O {question.name}", question.command, "h2o.csv", expected)


def _within_150m(what: str, file: str, arguments: str, query: Query) -> Row:
    return Row(
        f"peak memory under --memory 150M, {what}",
        file,
        Command(f"{PEAK} tabmill {arguments} --memory 150M {file}"),
        limit=150,
        measure=Measure.MEBIBYTES,
        expected=query.peers()[0],
        ordered=True,
    )


def _flat(task: str, small: str, large: str, tidy: str) -> Row:
    return Row(
        f"flat memory of {task.split()[0]}",
        large,
        Command(f"{PEAK} {task} <{large}", tidy=tidy),
        (Command(f"{PEAK} {task} <{small}", "a run on a tenth"),),
        target=1 / 1.1,
        measure=Measure.MEBIBYTES,
        expected=Command(_ten_runs(task, small), tidy=tidy),
    )


def _start_up(task: str, line: str, answer: str) -> Row:
    return Row(
        f"start-up of {task.split()[0]}",
        "one line",
        Command(f"{task} <<<$'{line}'"),
        limit=0.0015,
        expected=Command(f"printf '{answer}\\n'"),
        repeats=300,
    )


_STATS = "stats-mapper --key carrier --value distance"
_REGIONS = delimited("regions.csv", {"id3": TEXT, "region": TEXT})

_COUNT_IN_1G = f"{PEAK} tabmill count --format tsv --key 1 --memory 1G"
# Each key comes once, so the result is the input in strict order, with a count of 1 on each line.
_RISING_KEYS = "sort -c -u stdout; wc -l -c | xargs"
_ALL_KEYS = Command("echo 100000000 $(($(stat -L -c %s 100m-keys.txt) + 200000000))", "the input")
_SPILLING = _against_a_tenth("--memory 1G", _COUNT_IN_1G, "100m-keys.txt", _ALL_KEYS, _RISING_KEYS)

ROWS = [
    _peak(
        "wordcount-mapper", "20 M distinct words", _DISTINCT_WORDS, r"20000000\t20000000", _TOTALS
    ),
    _peak(
        "wordcount-mapper",
        "one line of 300 MB",
        _LONG_LINE,
        r"be\t18750000\nnot\t18750000\nor\t18750000\nto\t37500000",
        ADD_COUNTS,
    ),
    _peak("count-reducer", "20 M distinct words", _DISTINCT_WORDS, r"20000000\t20000000", _TOTALS),
    _peak("count-reducer", "one key with 50 M values", _ONE_KEY, r"key\t150000000"),
    _peak(
        "stats-reducer", "one key with 50 M values", _ONE_KEY, r"key\t50000000\t150000000\t3\t3\t3"
    ),
    _peak("wc-reducer", "one line of 300 MB", _LONG_LINE, "93750000"),
    _sketches(
        f"stats-mapper --format tsv --value 1 {_SKETCHES}",
        "seq 100000000",
        f"{MERGE_PARTIALS} | {_LAST_TWO}",
    ),
    _sketches(
        f"stats-reducer {_SKETCHES}",
        "paste <(yes key | head -n 100000000) <(seq 100000000)",
        _LAST_TWO,
    ),
    Row(
        "peak memory of tabmill run --memory 80M",
        "10000-keys4.tsv",
        Command(
            f"{PEAK} tabmill run --memory 80M {streaming_flags('10000-keys4.tsv', 'cat', SUM)}",
            tidy=PARTS,
        ),
        limit=80,
        measure=Measure.MEBIBYTES,
        expected=Command(
            "tabmill stats --format tsv --key 1 --value 2 --stats sum 10000-keys4.tsv"
        ),
    ),
    _within_150m(
        "medians on 8 threads",
        "400-keys.tsv",
        "stats --format tsv --key 1 --value 2 --stats median --threads 8",
        steps.stats(tsv("400-keys.tsv", k=TEXT, v=FLOAT), "k", "v", "median"),
    ),
    _within_150m(
        "a lookup on 8 threads",
        "h2o.csv",
        "stats --lookup regions.csv --on id3 --key region,id1,id2 --value v3 --threads 8",
        steps.stats(steps.join(h2o.table("h2o.csv"), _REGIONS, "id3"), "region,id1,id2", "v3"),
    ),
    _within_150m(
        "--top 1000000",
        "10m-keys.tsv",
        "count --format tsv --key 1 --top 1000000",
        steps.count(tsv("10m-keys.tsv", k=TEXT), "k", top=1_000_000),
    ),
    # One run gives both figures.
    replace(
        _SPILLING,
        work="peak memory under --memory 1G",
        peers=(),
        target=1,
        limit=1024,
        measure=Measure.MEBIBYTES,
    ),
    _SPILLING,
    *map(_linear_question, (h2o.Q3, h2o.Q6, h2o.Q10)),
    _linear("wordcount-mapper", "bible50.txt", "bible500.txt", ADD_COUNTS),
    _linear("tabmill wordcount", "bible50.txt", "bible500.txt", ADD_COUNTS),
    _linear(_STATS, "flights7.csv", "flights70.csv", MERGE_PARTIALS),
    _flat("wordcount-mapper", "bible50.txt", "bible500.txt", ADD_COUNTS),
    _flat(_STATS, "flights7.csv", "flights70.csv", MERGE_PARTIALS),
    _start_up("wordcount-mapper", "word", r"word\t1"),
    _start_up("count-reducer", r"word\t1", r"word\t1"),
    Row(
        "clean release build of a task",
        "default features",
        Command(
            'cargo build --release --manifest-path "$SOURCE/benches/closures/Cargo.toml"'
            " --features tabmill --bin closure-mapper --target-dir target",
            tidy="target/release/closure-mapper <<<word",
        ),
        limit=30,
        against_release=False,
        expected=Command(r"printf 'word\t1\n'"),
    ),
]
