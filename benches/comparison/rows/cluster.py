"""Ready-made jobs on Hadoop, as whole commands: against Spark, Java and the last release."""

from shlex import quote

from .. import release
from ..queries.sources import DATE, FLOAT, INTEGER, TEXT, Type
from ..row import Command, Row
from ..workspace import hosted
from . import h2o, sql
from .engines import JAVA_WORD_COUNT, PARTS

_TWO_SLOTS = (
    "-D mapreduce.local.map.tasks.maximum=2 -D mapreduce.local.reduce.tasks.maximum=2"
    f" -D fs.local.block.size={128 << 20}"
)
_ON_HADOOP = f"--engine hadoop {_TWO_SLOTS} --output out"

_SPARK_TYPES = {TEXT: "STRING", INTEGER: "INT", FLOAT: "DOUBLE", DATE: "DATE"}
_TABLES: dict[str, dict[str, Type]] = {
    "h2o.csv": h2o.COLUMNS,
    "rankings.csv": sql.RANKING_COLUMNS,
    "uservisits.csv": sql.VISIT_COLUMNS,
}
# Spark's 200 partitions and its web page would only slow down a job of this size.
_SPARK = (
    f"{hosted('spark.py')} 'spark.master=local[2]' spark.ui.enabled=false"
    " spark.sql.shuffle.partitions=2 spark.driver.memory=8g"
)


def _spark(query: str) -> Command:
    """A query that names its tables as we do, in quotes."""
    statements = []
    for file, columns in _TABLES.items():
        if f"'{file}'" in query:
            view = file.removesuffix(".csv")
            schema = ", ".join(f"{name} {_SPARK_TYPES[kind]}" for name, kind in columns.items())
            options = f"path '{file}', header true"
            statements.append(f"CREATE TEMP VIEW {view} ({schema}) USING csv OPTIONS ({options})")
            query = query.replace(f"'{file}'", view)
    statements.append(rf"INSERT OVERWRITE DIRECTORY 'out' USING csv OPTIONS (sep '\t') {query}")
    return Command(f"{_SPARK} <<<{quote(';'.join(statements))}", "Spark SQL", PARTS)


def _against_spark(question: sql.Question, file: str, target: float, reducers: int = 1) -> Row:
    """Neither side is asked for an order, unless the answer needs one."""
    query = question.sql if "LIMIT" in question.sql else question.sql.partition(" ORDER BY")[0]
    query = query.replace("@", f"'{file}'")
    ours = Command(f'tabmill query "{query}" {_ON_HADOOP} --reducers {reducers}', tidy=PARTS)
    work = f"{question.name} on Hadoop"
    return Row(work, file, ours, (_spark(query),), target, against_release=False)


def _word_count(file: str, peer: Command, target: float) -> Row:
    ours = Command(f"tabmill wordcount {file} {_ON_HADOOP}", tidy=PARTS)
    return Row("tabmill wordcount on Hadoop", file, ours, (peer,), target, against_release=False)


def _against_java(file: str, target: float) -> Row:
    java = Command(f"{JAVA_WORD_COUNT} {_TWO_SLOTS} {file} out", "Java WordCount", PARTS)
    return _word_count(file, java, target)


def _by_release(script: str, tidy: str = "") -> Command:
    return Command(script, f"release {release.VERSION}", tidy, is_release=True)


def _container_seconds(question: h2o.Question, file: str) -> Row:
    # Without this setting, YARN kills the release's tasks for the address space that they reserve.
    options = "--engine hadoop -D MIMALLOC_ARENA_RESERVE=64M"
    script = f'{question.command} {options} /{file} && "$HOSTED/container-seconds" >cost'
    return Row(
        f"H2O {question.name} on YARN, container seconds",
        file,
        Command(script),
        (_by_release(script),),
        target=4,
        against_release=False,
        on_hdfs=True,
    )


ROWS = [
    *(_against_spark(sql.H2O[number], "h2o.csv", 4) for number in (1, 3, 6)),
    _against_spark(sql.H2O[10], "h2o.csv", 3, reducers=2),
    *(_against_spark(question, "uservisits.csv", 3) for question in (sql.BY_ADDRESS, sql.JOIN)),
    _against_java("gcide5.txt", 8),
    _against_java("bible500.txt", 30),
    _word_count(
        "10000-files", _by_release(f"tabmill wordcount 10000-files {_ON_HADOOP}", PARTS), 10
    ),
    *(_container_seconds(question, "h2o10.csv") for question in (h2o.Q1, h2o.Q3)),
]
