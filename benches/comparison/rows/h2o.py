"""The group-by questions of the H2O db-benchmark, from CSV to an ordered result."""

from dataclasses import dataclass

from ..queries import steps
from ..queries.engines import Query
from ..queries.sources import FLOAT, INTEGER, TEXT, delimited
from ..row import Row
from .commands import by_number, job

MEAN_TARGET = 3
"""For the geometric mean of these rows' ratios."""

COLUMNS = (
    dict.fromkeys(("id1", "id2", "id3"), TEXT)
    | dict.fromkeys(("id4", "id5", "id6", "v1", "v2"), INTEGER)
    | {"v3": FLOAT}
)


def table(file: str) -> Query:
    """The rows of one of the benchmark's files."""
    return delimited(file, COLUMNS, missing="" if "missing" in file else None)


@dataclass(frozen=True)
class Question:
    """Statistics of columns, by key."""

    name: str
    keys: str
    values: str
    stats: str

    @property
    def command(self) -> str:
        """Our side, without its input."""
        return f"tabmill stats --key {self.keys} --value {self.values} --stats {self.stats}"

    def query(self, rows: Query) -> Query:
        """The engines' side."""
        return steps.stats(rows, self.keys, self.values, self.stats)

    def row(self, file: str) -> Row:
        """The question on one file."""
        row = job(f"H2O {self.name}", file, f"{self.command} {file}", self.query(table(file)), 2)
        return (
            by_number(row) if any(COLUMNS[key] is INTEGER for key in self.keys.split(",")) else row
        )


Q1 = Question("q1", "id1", "v1", "sum")
Q2 = Question("q2", "id1,id2", "v1", "sum")
# `stats` takes each statistic of each column, so here and in q7 both sides compute four.
Q3 = Question("q3", "id3", "v1,v3", "sum,mean")
Q4 = Question("q4", "id4", "v1,v2,v3", "mean")
Q5 = Question("q5", "id6", "v1,v2,v3", "sum")
Q6 = Question("q6", "id4,id5", "v3", "median,stddev")
Q7 = Question("q7", "id3", "v1,v2", "max,min")
Q10 = Question("q10", "id1,id2,id3,id4,id5,id6", "v3", "sum,count")
_DISTINCT = Question("distinct id6 by id1", "id1", "id6", "distinct")

ROWS = [
    question.row(file)
    for file in ("h2o.csv", "h2o-missing.csv", "h2o-sorted.csv", "h2o-skewed.csv")
    for question in (Q1, Q2, Q3, Q4, Q5, Q6, Q7, Q10, _DISTINCT)
]
