"""`tabmill query` on the questions of H2O, TPC-H and Pavlo et al.'s MapReduce benchmark."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..queries import steps
from ..queries.engines import CLICKHOUSE, DATAFUSION, DUCKDB, POLARS, Query
from ..queries.sources import DATE, FLOAT, INTEGER, TEXT, delimited
from ..row import Command, Row
from . import h2o
from .commands import job, since_release


@dataclass(frozen=True)
class Question:
    """A query over the table `@`, and the engines' way to the same result."""

    name: str
    sql: str
    query: Callable[[Query], Query]

    def script(self, file: str) -> str:
        """Our side."""
        return 'tabmill query "{}"'.format(self.sql.replace("@", f"'{file}'"))

    def row(self, file: str, rows: Query, target: float = 2) -> Row:
        """The question on one file. The result's order counts if the query asks for one."""
        row = job(f"{self.name} as SQL", file, self.script(file), self.query(rows), target)
        return replace(since_release(row), ordered="ORDER BY" in self.sql)


def _question(name: str, sql: str, polars: str, **dialects: str) -> Question:
    return Question(name, sql, lambda rows: steps.spelled(rows, sql, polars, **dialects))


def _by(keys: str, results: str) -> str:
    keys = keys.replace(",", ", ")
    return f"SELECT {keys}, {results} FROM @ GROUP BY {keys} ORDER BY {keys}"


def _like_stats(question: h2o.Question, results: str) -> Question:
    return Question(f"H2O {question.name}", _by(question.keys, results), question.query)


def _grouped(name: str, keys: str, results: str, polars: str) -> Question:
    columns = keys.split(",")
    return _question(name, _by(keys, results), f"group_by({columns}).{polars}.sort({columns})")


_LARGEST_FIRST = "ORDER BY id6, largest DESC"

H2O = {
    1: _like_stats(h2o.Q1, "sum(v1)"),
    2: _like_stats(h2o.Q2, "sum(v1)"),
    3: _grouped("H2O q3", "id3", "sum(v1), avg(v3)", "agg(pl.sum('v1'), pl.mean('v3'))"),
    4: _like_stats(h2o.Q4, "avg(v1), avg(v2), avg(v3)"),
    5: _like_stats(h2o.Q5, "sum(v1), sum(v2), sum(v3)"),
    6: _like_stats(h2o.Q6, "median(v3), stddev(v3)"),
    7: _grouped(
        "H2O q7",
        "id3",
        "max(v1) - min(v2)",
        "agg(pl.max('v1'), pl.min('v2')).select('id3', pl.col('v1') - pl.col('v2'))",
    ),
    8: _question(
        "H2O q8",
        "SELECT id6, v3 AS largest FROM @"
        f" QUALIFY row_number() OVER (PARTITION BY id6 ORDER BY v3 DESC) <= 2 {_LARGEST_FIRST}",
        "group_by('id6').agg(pl.col('v3').top_k(2)).explode('v3')"
        ".sort('id6', 'v3', descending=[False, True])",
        duckdb=f"SELECT id6, unnest(max(v3, 2)) AS largest FROM @ GROUP BY id6 {_LARGEST_FIRST}",
        clickhouse="SELECT id6, -arrayJoin(groupArraySorted(2)(-v3)) AS largest FROM @"
        f" GROUP BY id6 {_LARGEST_FIRST}",
    ),
    9: _grouped("H2O q9", "id2,id4", "pow(corr(v1, v2), 2)", "agg(pl.corr('v1', 'v2') ** 2)"),
    10: _like_stats(h2o.Q10, "sum(v3), count(*)"),
}
"""The ten questions, by number."""


def _against_stats(question: Question, stats: h2o.Question) -> Row:
    return Row(
        f"{question.name} as SQL, against stats",
        "h2o.csv",
        Command(question.script("h2o.csv")),
        (Command(f"{stats.command} h2o.csv", "tabmill stats"),),
        target=1 / 1.1,
        against_release=False,
    )


_LINEITEM = delimited(
    "lineitem.csv",
    dict.fromkeys(("l_orderkey", "l_partkey", "l_suppkey", "l_linenumber", "l_quantity"), INTEGER)
    | dict.fromkeys(("l_extendedprice", "l_discount", "l_tax"), FLOAT)
    | dict.fromkeys(("l_returnflag", "l_linestatus"), TEXT)
    | dict.fromkeys(("l_shipdate", "l_commitdate", "l_receiptdate"), DATE)
    | dict.fromkeys(("l_shipinstruct", "l_shipmode", "l_comment"), TEXT),
    quoted=True,
)

_TPCH_Q1 = _question(
    "TPC-H Q1",
    "SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),"
    " sum(l_extendedprice * (1 - l_discount)),"
    " sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)),"
    " avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)"
    " FROM @ WHERE l_shipdate <= DATE '1998-09-02'"
    " GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus",
    "filter(pl.col('l_shipdate') <= '1998-09-02')"
    ".with_columns(net=pl.col('l_extendedprice') * (1 - pl.col('l_discount')))"
    ".with_columns(charge=pl.col('net') * (1 + pl.col('l_tax')))"
    ".group_by('l_returnflag', 'l_linestatus')"
    ".agg(pl.sum('l_quantity', 'l_extendedprice', 'net', 'charge'),"
    " pl.mean('l_quantity', 'l_extendedprice', 'l_discount').name.prefix('mean_'), pl.len())"
    ".sort('l_returnflag', 'l_linestatus')",
)

_TPCH_Q6 = _question(
    "TPC-H Q6",
    "SELECT sum(l_extendedprice * l_discount) FROM @"
    " WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'"
    " AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24",
    "filter(pl.col('l_shipdate') >= '1994-01-01', pl.col('l_shipdate') < '1995-01-01',"
    " pl.col('l_discount').is_between(0.05, 0.07), pl.col('l_quantity') < 24)"
    ".select((pl.col('l_extendedprice') * pl.col('l_discount')).sum())",
)

RANKING_COLUMNS = {"page_url": TEXT, "page_rank": INTEGER, "avg_duration": INTEGER}
VISIT_COLUMNS = (
    {"source_ip": TEXT, "dest_url": TEXT, "visit_date": DATE, "ad_revenue": FLOAT}
    | dict.fromkeys(("user_agent", "country_code", "language_code", "search_word"), TEXT)
    | {"duration": INTEGER}
)
_RANKINGS = delimited("rankings.csv", RANKING_COLUMNS)
_VISITS = delimited("uservisits.csv", VISIT_COLUMNS)

_SELECTION = _question(
    "Pavlo's selection",
    "SELECT page_url, page_rank FROM @ WHERE page_rank > 100",
    "filter(pl.col('page_rank') > 100).select('page_url', 'page_rank')",
)
BY_ADDRESS = _question(
    "Pavlo's aggregation",
    "SELECT source_ip, sum(ad_revenue) FROM @ GROUP BY source_ip",
    "group_by('source_ip').agg(pl.sum('ad_revenue'))",
)
_BY_PREFIX = _question(
    "Pavlo's aggregation by prefix",
    "SELECT substr(source_ip, 1, 7) AS prefix, sum(ad_revenue) FROM @ GROUP BY prefix",
    "group_by(pl.col('source_ip').str.slice(0, 7)).agg(pl.sum('ad_revenue'))",
)


def _best_visitor(left: str, right: str) -> str:
    return (
        "SELECT source_ip, avg(page_rank), sum(ad_revenue) AS revenue"
        f" FROM {left} AS l JOIN {right} AS r ON page_url = dest_url"
        " WHERE visit_date BETWEEN DATE '2000-01-15' AND DATE '2000-01-22'"
        " GROUP BY source_ip ORDER BY revenue DESC LIMIT 1"
    )


def _join(visits: Query) -> Query:
    """Each engine has the week's few visits on the side that it builds its table from."""
    rankings = _RANKINGS.texts
    return steps.spelled(
        visits.beside(_RANKINGS),
        _best_visitor(rankings[DUCKDB], "@"),
        "filter(pl.col('visit_date') >= '2000-01-15', pl.col('visit_date') <= '2000-01-22')"
        f".join({rankings[POLARS]}, left_on='dest_url', right_on='page_url')"
        ".group_by('source_ip').agg(pl.mean('page_rank'), pl.sum('ad_revenue'))"
        ".top_k(1, by='ad_revenue')",
        datafusion=_best_visitor("@", rankings[DATAFUSION]),
        clickhouse=_best_visitor(rankings[CLICKHOUSE], "@"),
    )


JOIN = Question("Pavlo's join", _best_visitor("'rankings.csv'", "@"), _join)

ROWS = [
    *(question.row("h2o.csv", h2o.table("h2o.csv")) for question in H2O.values()),
    *(question.row("lineitem.csv", _LINEITEM) for question in (_TPCH_Q1, _TPCH_Q6)),
    _SELECTION.row("rankings.csv", _RANKINGS),
    *(question.row("uservisits.csv", _VISITS) for question in (BY_ADDRESS, _BY_PREFIX, JOIN)),
    _against_stats(H2O[1], h2o.Q1),
    _against_stats(H2O[5], h2o.Q5),
    _against_stats(H2O[6], h2o.Q6),
]
