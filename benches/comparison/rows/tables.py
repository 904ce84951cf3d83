"""Statistics, counts and selections over CSV and TSV."""

from dataclasses import replace

from ..queries import steps
from ..queries.engines import Query
from ..queries.sources import FLOAT, INTEGER, PRICE, TEXT, delimited, piped, tsv
from ..queries.steps import DEFAULT_STATS
from ..row import Command, Row
from . import h2o
from .commands import MERGE_PARTIALS, job, task, xan

FLIGHT_COLUMNS = (
    "year,month,day,dep_time,sched_dep_time,dep_delay,arr_time,sched_arr_time,arr_delay,"
    "carrier,flight,tailnum,origin,dest,air_time,distance,hour,minute,time_hour"
)
_FLIGHT = dict.fromkeys(FLIGHT_COLUMNS.split(","), INTEGER) | dict.fromkeys(
    ("carrier", "tailnum", "origin", "dest", "time_hour"), TEXT
)
_REVIEW = {"id": INTEGER, "author": TEXT, "title": TEXT, "body": TEXT, "price": PRICE}

_TABLES = {
    "flights7.csv": delimited("flights7.csv", _FLIGHT),
    "flights7-crlf.csv": delimited("flights7-crlf.csv", _FLIGHT),
    "flights7.tsv": delimited("flights7.tsv", _FLIGHT, "\t"),
    "wide.csv": delimited("wide.csv", {f"c{n}": INTEGER for n in range(1, 121)}),
    "quoted.csv": delimited("quoted.csv", _REVIEW, quoted=True, multiline=True),
}
# Only the delays have missing values.
_DELAYS = delimited("flights7.csv", _FLIGHT, missing="NA")
_AIRLINES = delimited("airlines.csv", {"carrier": TEXT, "name": TEXT})


def _xan_stats(value: str) -> str:
    return ", ".join(f"{stat}({value})" for stat in DEFAULT_STATS.split(","))


def _pairs(file: str) -> Query:
    rows = tsv(file, k=TEXT, v=FLOAT if file.startswith("decimals") else PRICE)
    return steps.stats(rows, "k", "v", ordered=False)


def _reducer(file: str) -> Row:
    summarize = f"tsv-summarize -g 1 --count --sum 2 --min 2 --max 2 --mean 2 <{file}"
    peer = Command(summarize, "tsv-summarize", one_thread=True)
    return task("stats-reducer", file, Command(f"stats-reducer <{file}"), _pairs(file), 5, peer)


def _pairs_mapper(file: str) -> Row:
    ours = Command(f"stats-mapper --format tsv --key 1 --value 2 <{file}", tidy=MERGE_PARTIALS)
    return task("stats-mapper", file, ours, _pairs(file), 4)


def _csv_mapper(file: str, key: str, value: str, target: float) -> Row:
    ours = Command(f"stats-mapper --key {key} --value {value} <{file}", tidy=MERGE_PARTIALS)
    query = steps.stats(_TABLES[file], key, value, ordered=False)
    peer = xan(f"groupby {key} '{_xan_stats(value)}' <{file}")
    return task("stats-mapper", file, ours, query, target, peer)


def _own_aggregate(file: str) -> Row:
    built_in = f"stats-mapper --format tsv --key 1 --value 2 --stats mean <{file}"
    return Row(
        "a mean as your own Aggregate",
        file,
        Command(f"own-mean --map <{file}", tidy="sort | own-mean --reduce"),
        (Command(built_in, "the built-in", MERGE_PARTIALS),),
        target=1 / 1.3,
        against_release=False,
    )


def _selection(
    work: str, file: str, ours: str, rows: Query, target: float, *others: Command
) -> Row:
    peers = (*rows.peers(one_thread=True, csv=file == "quoted.csv"), *others)
    mapper = Command(f"field-mapper {ours} <{file}")
    return Row(f"field-mapper {work}", file, mapper, peers, target, ordered=True, written=True)


def _select(file: str, columns: str) -> Row:
    rows, peer = steps.select(_TABLES[file], columns), xan(f"select {columns} <{file}")
    return _selection("--select", file, f"--select {columns}", rows, 2, peer)


def _flights_job(what: str, options: str, query: Query, target: float, *others: Command) -> Row:
    ours = f"tabmill stats {options} flights7.csv"
    return job(f"tabmill stats, {what}", "flights7.csv", ours, query, target, *others)


def _by_route(what: str, rows: Query, value: str, *others: Command) -> Row:
    query = steps.stats(rows, "origin,dest", value)
    return _flights_job(what, f"--key origin,dest --value {value}", query, 3, *others)


def _pairs_job(what: str, file: str, names: str) -> Row:
    ours = f"tabmill stats --format tsv --key 1 --value 2 --stats {names} {file}"
    query = steps.stats(tsv(file, k=TEXT, v=FLOAT), "k", "v", names)
    return job(f"tabmill stats, {what}", file, ours, query, 2)


_QUANTILES = _flights_job(
    "median and p99",
    "--key dest --value arr_delay --stats median,p99",
    steps.stats(_DELAYS, "dest", "arr_delay", "median,p99"),
    2,
)

ROWS = [
    *map(_reducer, ("10000-keys.sorted", "decimals.sorted")),
    *map(_pairs_mapper, ("400-keys.tsv", "10000-keys.tsv", "long-keys.tsv", "decimals.tsv")),
    _csv_mapper("flights7.csv", "carrier", "distance", 2),
    _csv_mapper("wide.csv", "c3", "c110", 2),
    _csv_mapper("quoted.csv", "author", "price", 2),
    _csv_mapper("flights7-crlf.csv", "carrier", "distance", 1),
    _own_aggregate("integers.tsv"),
    _select("flights7.csv", "carrier,dest,distance"),
    _select("wide.csv", "c3,c60,c110"),
    _select("quoted.csv", "author,title,body"),
    _selection(
        "--select --where",
        "flights7.csv",
        "--select carrier,dest --where 'origin = JFK'",
        steps.select(steps.where(_TABLES["flights7.csv"], "origin", "=", "JFK"), "carrier,dest"),
        1,
        xan("search -e -s origin JFK <flights7.csv | xan select carrier,dest"),
    ),
    _selection(
        "--select --format tsv",
        "flights7.tsv",
        "--format tsv --select carrier,dest,distance",
        steps.select(_TABLES["flights7.tsv"], "carrier,dest,distance"),
        1,
        xan(r"select -d '\t' carrier,dest,distance <flights7.tsv"),
        Command("tsv-select -H -f carrier,dest,distance <flights7.tsv", "tsv-select", "tail -n +2"),
    ),
    _by_route(
        "two keys",
        _TABLES["flights7.csv"],
        "distance",
        xan(
            f"parallel groupby origin,dest '{_xan_stats('distance')}' flights7.csv"
            " | xan sort -s origin,dest"
        ),
    ),
    _by_route("two keys, missing values", _DELAYS, "arr_delay"),
    # DataFusion rounds the weights with which it interpolates.
    replace(_QUANTILES, tolerance=1e-4),
    _pairs_job("median of many different values", "400-keys.tsv", "median"),
    _pairs_job("stddev", "400-keys.tsv", "stddev"),
    _pairs_job("2 M keys", "2m-keys.tsv", DEFAULT_STATS),
    _flights_job(
        "--where",
        "--key carrier --value arr_delay --where 'dep_delay > 15'",
        steps.stats(steps.where(_DELAYS, "dep_delay", ">", 15), "carrier", "arr_delay"),
        1,
    ),
    _flights_job(
        "--lookup",
        "--lookup airlines.csv --on carrier --key name --value arr_delay",
        steps.stats(steps.join(_DELAYS, _AIRLINES, "carrier"), "name", "arr_delay"),
        1,
    ),
    job(
        "tabmill stats from a pipe",
        "h2o.csv",
        f"cat h2o.csv | {h2o.Q3.command} -",
        piped("h2o.csv", h2o.Q3.query(h2o.table("h2o.csv"))),
        1,
    ),
    job(
        "tabmill count, ordered",
        "10m-keys.tsv",
        "tabmill count --format tsv --key 1 10m-keys.tsv",
        steps.count(tsv("10m-keys.tsv", k=TEXT), "k"),
        2,
    ),
]
