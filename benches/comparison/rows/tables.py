"""Statistics, counts and selections over CSV and TSV."""

from ..duckdb import read_csv, read_tsv
from ..row import Command, Row
from .commands import MERGE_PARTIALS, duckdb_job, duckdb_task, xan

FLIGHT_COLUMNS = (
    "year,month,day,dep_time,sched_dep_time,dep_delay,arr_time,sched_arr_time,arr_delay,"
    "carrier,flight,tailnum,origin,dest,air_time,distance,hour,minute,time_hour"
)
_TEXT_COLUMNS = {"carrier", "tailnum", "origin", "dest", "time_hour"}


def _flights() -> str:
    columns = {
        name: "VARCHAR" if name in _TEXT_COLUMNS else "INTEGER"
        for name in FLIGHT_COLUMNS.split(",")
    }
    return read_csv("flights7.csv", columns, "header=true, delim=',', nullstr='NA'")


_AIRLINES = read_csv("airlines.csv", {"carrier": "VARCHAR", "name": "VARCHAR"}, "header=true")


def _default_stats(value: str) -> str:
    """The default statistics, as both DuckDB and xan spell them."""
    return ", ".join(f"{stat}({value})" for stat in ("count", "sum", "min", "max", "mean"))


def _grouped(keys: str, stats: str, table: str) -> str:
    return f"SELECT {keys}, {stats} FROM {table} GROUP BY {keys}"


def _duckdb_pairs(file: str) -> Command:
    # Each type is the one that DuckDB reads faster.
    number = "DOUBLE" if file.startswith("decimals") else "DECIMAL(9,2)"
    return duckdb_task(_grouped("k", _default_stats("v"), read_tsv(file, k="VARCHAR", v=number)))


def _reducer(file: str) -> Row:
    summarize = f"tsv-summarize -g 1 --count --sum 2 --min 2 --max 2 --mean 2 <{file}"
    peers = (Command(summarize, "tsv-summarize"), _duckdb_pairs(file))
    return Row("stats-reducer", file, Command(f"stats-reducer <{file}"), peers, 5)


def _pairs_mapper(file: str) -> Row:
    ours = Command(f"stats-mapper --format tsv --key 1 --value 2 <{file}", tidy=MERGE_PARTIALS)
    return Row("stats-mapper", file, ours, (_duckdb_pairs(file),), 4)


def _csv_mapper(file: str, key: str, value: str, target: float) -> Row:
    ours = Command(f"stats-mapper --key {key} --value {value} <{file}", tidy=MERGE_PARTIALS)
    peer = xan(f"groupby {key} '{_default_stats(value)}' <{file}")
    return Row("stats-mapper", file, ours, (peer,), target)


def _select(file: str, columns: str) -> Row:
    ours = Command(f"field-mapper --select {columns} <{file}")
    peer = xan(f"select {columns} <{file}")
    return Row("field-mapper --select", file, ours, (peer,), 2, ordered=True)


def _flights_job(what: str, options: str, query: str, target: float, *others: Command) -> Row:
    ours = Command(f"tabmill stats {options} flights7.csv")
    peers = (duckdb_job(f"{query} ORDER BY ALL"), *others)
    return Row(f"tabmill stats, {what}", "flights7.csv", ours, peers, target, ordered=True)


def _by_route(what: str, value: str, *others: Command) -> Row:
    query = _grouped("origin, dest", _default_stats(value), _flights())
    return _flights_job(what, f"--key origin,dest --value {value}", query, 3, *others)


def _pairs_job(what: str, file: str, options: str, stats: str, target: float) -> Row:
    ours = Command(f"tabmill stats --format tsv --key 1 --value 2 {options} {file}")
    query = _grouped("k", stats, read_tsv(file, k="VARCHAR", v="DOUBLE"))
    peer = duckdb_job(f"{query} ORDER BY k")
    return Row(f"tabmill stats, {what}", file, ours, (peer,), target, ordered=True)


_QUANTILES = "quantile_cont(arr_delay, [0.5, 0.99]) AS q"
_KEYS = read_tsv("10m-keys.tsv", k="VARCHAR")

ROWS = [
    *map(_reducer, ("10000-keys.sorted", "decimals.sorted")),
    *map(_pairs_mapper, ("400-keys.tsv", "10000-keys.tsv", "long-keys.tsv", "decimals.tsv")),
    _csv_mapper("flights7.csv", "carrier", "distance", 2),
    _csv_mapper("wide.csv", "c3", "c110", 2),
    _csv_mapper("quoted.csv", "author", "price", 2),
    _csv_mapper("flights7-crlf.csv", "carrier", "distance", 1),
    _select("flights7.csv", "carrier,dest,distance"),
    _select("wide.csv", "c3,c60,c110"),
    _select("quoted.csv", "author,title,body"),
    Row(
        "field-mapper --select --where",
        "flights7.csv",
        Command("field-mapper --select carrier,dest --where 'origin = JFK' <flights7.csv"),
        (xan("search -e -s origin JFK <flights7.csv | xan select carrier,dest"),),
        ordered=True,
    ),
    Row(
        "field-mapper --select --format tsv",
        "flights7.tsv",
        Command("field-mapper --format tsv --select carrier,dest,distance <flights7.tsv"),
        (
            xan(r"select -d '\t' carrier,dest,distance <flights7.tsv"),
            Command(
                "tsv-select -H -f carrier,dest,distance <flights7.tsv", "tsv-select", "tail -n +2"
            ),
        ),
        ordered=True,
    ),
    _by_route(
        "two keys",
        "distance",
        xan(
            f"parallel groupby origin,dest '{_default_stats('distance')}' flights7.csv"
            " | xan sort -s origin,dest"
        ),
    ),
    _by_route("two keys, missing values", "arr_delay"),
    _flights_job(
        "median and p99",
        "--key dest --value arr_delay --stats median,p99",
        f"SELECT dest, q[1], q[2] FROM ({_grouped('dest', _QUANTILES, _flights())})",
        2,
    ),
    _pairs_job("median of many different values", "400-keys.tsv", "--stats median", "median(v)", 2),
    _pairs_job("stddev", "400-keys.tsv", "--stats stddev", "stddev(v)", 2),
    _pairs_job("2 M keys", "2m-keys.tsv", "", _default_stats("v"), 2),
    _flights_job(
        "--where",
        "--key carrier --value arr_delay --where 'dep_delay > 15'",
        _grouped("carrier", _default_stats("arr_delay"), f"{_flights()} WHERE dep_delay > 15"),
        1,
    ),
    _flights_job(
        "--lookup",
        "--lookup airlines.csv --on carrier --key name --value arr_delay",
        _grouped(
            "name", _default_stats("arr_delay"), f"{_flights()} JOIN {_AIRLINES} USING (carrier)"
        ),
        1,
    ),
    Row(
        "tabmill count, ordered",
        "10m-keys.tsv",
        Command("tabmill count --format tsv --key 1 10m-keys.tsv"),
        (duckdb_job(f"{_grouped('k', 'count(*)', _KEYS)} ORDER BY k"),),
        target=2,
        ordered=True,
    ),
]
