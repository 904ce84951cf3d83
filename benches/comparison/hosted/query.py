"""Times a query on one engine. The clock starts after the imports and the engine have started."""

# mypy: disable-error-code="import-not-found, import-untyped"

import os
from argparse import ArgumentParser
from collections.abc import Callable

from clock import measure

Engine = Callable[[str], object]


def _duckdb(threads: int) -> Engine:
    import duckdb

    connection = duckdb.connect(config={"threads": threads})
    connection.execute("SET enable_progress_bar = false")
    return lambda statements: connection.execute(statements)


def _polars(threads: int) -> Engine:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars

    polars.LazyFrame({"n": [1]}).sink_csv(os.devnull, engine="streaming")
    return lambda expression: eval(expression, {"pl": polars})


def _datafusion(threads: int) -> Engine:
    os.environ["TOKIO_WORKER_THREADS"] = str(threads)
    import datafusion

    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(threads))
    context.sql("SELECT 1").collect()
    return lambda statements: [context.sql(each).collect() for each in statements.split(";\n")]


def _clickhouse(threads: int) -> Engine:
    import chdb.session

    session = chdb.session.Session()
    session.query(f"SET max_threads = {threads}, max_parsing_threads = {threads}")
    session.query("SELECT 1")
    return lambda statements: [session.query(each) for each in statements.split(";\n")]


_ENGINES = {
    "duckdb": _duckdb,
    "polars": _polars,
    "datafusion": _datafusion,
    "clickhouse": _clickhouse,
}


def _main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=_ENGINES)
    parser.add_argument("query")
    parser.add_argument("--one-thread", action="store_true")
    options = parser.parse_args()
    if options.one_thread:
        # Each engine has helper threads that no setting removes.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    engine = _ENGINES[options.engine](len(os.sched_getaffinity(0)))
    measure(lambda: engine(options.query))


if __name__ == "__main__":
    _main()
