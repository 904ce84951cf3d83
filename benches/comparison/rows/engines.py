"""Whole streaming jobs: the local engine against a pipeline and Hadoop, and our tasks on Hadoop."""

from shlex import quote

from ..row import Command, Row
from .tables import FLIGHT_COLUMNS

PARTS = "cat out/part-*"
SUM = "datamash -g 1 sum 2"

_JARS = '"$HADOOP_HOME"/share/hadoop'
JAVA_WORD_COUNT = f"hadoop jar {_JARS}/mapreduce/hadoop-mapreduce-examples-*.jar wordcount"
_SPLITS = f"-D mapreduce.input.fileinputformat.split.minsize={128 << 20}"
_DRAIN = "dd bs=128K of=/dev/null status=none"


def streaming_flags(file: str, mapper: str, reducer: str) -> str:
    """The flags of a job, which Hadoop Streaming and `tabmill run` both take."""
    return f"-input {file} -output out -mapper {quote(mapper)} -reducer {quote(reducer)}"


def _hadoop(file: str, mapper: str, reducer: str, label: str = "tabmill") -> Command:
    # Local mode finds the tasks on the PATH.
    jar = f"{_JARS}/tools/lib/hadoop-streaming-*.jar"
    return Command(
        f"hadoop jar {jar} {_SPLITS} {streaming_flags(file, mapper, reducer)}", label, PARTS
    )


def _run(file: str, mapper: str) -> Command:
    return Command(f"tabmill run {streaming_flags(file, mapper, SUM)}", tidy=PARTS)


def _against_pipeline(file: str, mapper: str) -> Row:
    peers = tuple(
        Command(f"{mapper} <{file} | sort {buffer} -s -t $'\\t' -k 1,1 | {SUM}", label)
        for buffer, label in (("", "sort in a pipeline"), ("-S 25%", "sort -S 25% in a pipeline"))
    )
    return Row("tabmill run", file, _run(file, mapper), peers, 2)


def _wordcount(file: str) -> Command:
    return _hadoop(file, "wordcount-mapper", "count-reducer")


def _against_java(file: str, target: float) -> Row:
    java = Command(f"{JAVA_WORD_COUNT} {_SPLITS} {file} out", "Java WordCount", PARTS)
    return Row("word count on Hadoop", file, _wordcount(file), (java,), target, ordered=True)


def _against_draining(work: str, file: str, ours: Command, reducer: str, job: str) -> Row:
    peer = _hadoop(file, _DRAIN, reducer, "a mapper that only reads")
    expected = Command(f"tabmill {job} {file}")
    return Row(f"{work} on Hadoop, overhead", file, ours, (peer,), 1 / 1.3, expected=expected)


_DISTANCES = "--key carrier --value distance"

ROWS = [
    _against_pipeline("10000-keys.tsv", "cat"),
    _against_pipeline("long-keys.tsv", "cat"),
    Row(
        "tabmill run against Hadoop",
        "10000-keys.tsv",
        _run("10000-keys.tsv", "cat"),
        (_hadoop("10000-keys.tsv", "cat", SUM, "Hadoop, local mode"),),
        target=10,
    ),
    _against_java("bible50.txt", 10),
    _against_java("gcide5.txt", 4),
    _against_draining(
        "word count", "bible50.txt", _wordcount("bible50.txt"), "count-reducer", "wordcount"
    ),
    _against_draining(
        "statistics",
        "flights7.csv",
        _hadoop(
            "flights7.csv",
            f"stats-mapper --header --columns {FLIGHT_COLUMNS} {_DISTANCES}",
            "stats-reducer",
        ),
        "stats-reducer",
        f"stats {_DISTANCES}",
    ),
]
