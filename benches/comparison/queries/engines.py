"""The query engines, and the commands that run a query on each of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from shlex import quote

from ..row import Command
from ..workspace import hosted


class Engine(Enum):
    """The value is the name that results show."""

    DUCKDB = "DuckDB"
    POLARS = "Polars"
    DATAFUSION = "DataFusion"
    CLICKHOUSE = "ClickHouse"

    def script(self, query: str, options: str = "") -> str:
        """Runs SQL, or for Polars a Python expression."""
        return f"{hosted('query.py')} {options} {self.name.lower()} {quote(query)}"


DUCKDB, POLARS, DATAFUSION, CLICKHOUSE = Engine

DUCKDB_TSV = r"DELIMITER '\t', HEADER false, QUOTE '', ESCAPE '', NULLSTR '\N'"

_WRITE_TSV = {
    DUCKDB: f"COPY @ TO 'result.txt' (FORMAT csv, {DUCKDB_TSV})",
    POLARS: "@.sink_csv('result.txt', engine='streaming', include_header=False,"
    r" separator='\t', quote_style='never')",
    DATAFUSION: "COPY @ TO 'result.txt' STORED AS CSV"
    " OPTIONS (has_header false, delimiter '\t', quote_style 'Never')",
    CLICKHOUSE: "INSERT INTO FUNCTION file('result.txt', TSVRaw) @",
}

_WRITE_CSV = {
    DUCKDB: "COPY @ TO 'result.txt' (FORMAT csv, HEADER false)",
    POLARS: "@.sink_csv('result.txt', engine='streaming', include_header=False)",
    DATAFUSION: "COPY @ TO 'result.txt' STORED AS CSV OPTIONS (has_header false)",
    CLICKHOUSE: "INSERT INTO FUNCTION file('result.txt', CSV) @",
}


@dataclass(frozen=True)
class Query:
    """Some rows, in the words of each engine that can make them."""

    texts: Mapping[Engine, str]
    setup: Mapping[Engine, str] = field(default_factory=dict)
    """The statements that an engine needs first. Each ends with a semicolon and a line end."""
    pipe: str = ""
    """Feeds the engine's stdin."""

    def then(self, steps: Mapping[Engine, str]) -> Query:
        """Goes one step further, on the engines that have it. `@` stands for the rows so far."""
        texts = {
            engine: steps[engine].replace("@", text)
            for engine, text in self.texts.items()
            if engine in steps
        }
        return replace(self, texts=texts)

    def beside(self, other: Query) -> Query:
        """The same rows, on engines that are ready to read the other's too."""
        setup = {each: self.setup.get(each, "") + other.setup.get(each, "") for each in Engine}
        return replace(self, setup=setup)

    def peers(self, *, one_thread: bool = False, csv: bool = False) -> tuple[Command, ...]:
        """Commands that write the rows to a file: plain TSV, or CSV if fields need quoting."""
        tidy = r"csv2tsv --newline-replacement '\n'" if csv else "cat"
        return tuple(
            Command(
                self.pipe
                + engine.script(self.setup.get(engine, "") + text, "--one-thread" * one_thread),
                engine.value + ", 1 thread" * one_thread,
                f"{tidy} result.txt",
                one_thread,
            )
            for engine, text in self.then(_WRITE_CSV if csv else _WRITE_TSV).texts.items()
        )
