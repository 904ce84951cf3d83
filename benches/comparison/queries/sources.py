"""Reads files. Every reader is told its schema, so that none spends time on sniffing."""

from enum import Enum

from .engines import CLICKHOUSE, DATAFUSION, DUCKDB, POLARS, Engine, Query


class Type(Enum):
    """A kind of column, as the type that each engine is fastest with, in the order of `Engine`."""

    TEXT = ("VARCHAR", "pl.String", "VARCHAR", "String")
    INTEGER = ("INTEGER", "pl.Int32", "INT", "Int32")
    # Polars adds Int32 in 32 bits, and wraps around.
    LARGE = ("INTEGER", "pl.Int64", "INT", "Int32")
    FLOAT = ("DOUBLE", "pl.Float64", "DOUBLE", "Float64")
    PRICE = ("DECIMAL(9,2)", "pl.Float64", "DOUBLE", "Float64")
    # Polars compares ISO dates as text, and is spared parsing them.
    DATE = ("DATE", "pl.String", "DATE", "Date")

    def of(self, engine: Engine) -> str:
        """The engine's name for the type."""
        return self.value[list(Engine).index(engine)]


TEXT, INTEGER, LARGE, FLOAT, PRICE, DATE = Type


def _schema(columns: dict[str, Type], engine: Engine, nullable: bool = False) -> str:
    def spelled(name: str, kind: Type) -> str:
        if engine in (DUCKDB, POLARS):
            return f"'{name}': " + (f"'{kind.of(engine)}'" if engine is DUCKDB else kind.of(engine))
        if engine is CLICKHOUSE and nullable and kind is not TEXT:
            return f"{name} Nullable({kind.of(engine)})"
        return f"{name} {kind.of(engine)}"

    return ", ".join(spelled(name, kind) for name, kind in columns.items())


def _compression(file: str) -> str:
    return ", compression gzip" * file.endswith(".gz")


def _declare(table: str, schema: str, form: str, file: str, options: str) -> dict[Engine, str]:
    stored = f"STORED AS {form} LOCATION '{file}' {options}"
    return {DATAFUSION: f"CREATE EXTERNAL TABLE {table} ({schema}) {stored};\n"}


def delimited(
    file: str,
    columns: dict[str, Type],
    delimiter: str = ",",
    *,
    header: bool = True,
    quoted: bool = False,
    multiline: bool = False,
    raw: bool = False,
    missing: str | None = None,
) -> Query:
    """A delimited file. Engines are spared the quotes, line ends and gaps that its fields lack.

    In a `raw` one, quotes and backslashes are text.
    """
    table = "t_" + "".join(filter(str.isalnum, file))
    quote = '"' if quoted else ""
    form = ("TSV" if delimiter == "\t" else "CSV") + "Raw" * raw + "WithNames" * header
    settings = [f"format_csv_delimiter = '{delimiter}'"]
    if delimiter == " ":
        settings.append("input_format_csv_allow_whitespace_or_tab_as_delimiter = 1")
    datafusion_types, datafusion_rows = columns, table
    if missing:
        settings.append(f"format_csv_null_representation = '{missing}'")
        # DataFusion's CSV scan knows only the empty field as missing.
        datafusion_types = dict.fromkeys(columns, TEXT)
        casts = (
            name if kind is TEXT else f"nullif({name}, '{missing}')::{kind.of(DATAFUSION)} {name}"
            for name, kind in columns.items()
        )
        datafusion_rows = f"(SELECT {', '.join(casts)} FROM {table})"
    texts = {
        DUCKDB: f"read_csv('{file}', auto_detect=false, columns={{{_schema(columns, DUCKDB)}}},"
        f" delim='{delimiter}', header={header}, quote='{quote}', escape='{quote}',"
        f" nullstr='{missing or ''}')",
        POLARS: f"pl.scan_csv('{file}', schema={{{_schema(columns, POLARS)}}},"
        f" separator={delimiter!r}, has_header={header}, quote_char={quote or None!r},"
        f" null_values={missing or None!r})",
        DATAFUSION: datafusion_rows,
        CLICKHOUSE: f"file('{file}', {form}, '{_schema(columns, CLICKHOUSE, missing is not None)}')",
    }
    # DataFusion has no way to turn quoting off.
    unused_quote = ", quote '\x01'" * raw
    options = (
        f"OPTIONS (has_header {str(header).lower()}, delimiter '{delimiter}',"
        f" newlines_in_values {str(multiline).lower()}{unused_quote}{_compression(file)})"
    )
    declaration = _declare(table, _schema(datafusion_types, DATAFUSION), "CSV", file, options)
    return Query(texts, declaration | {CLICKHOUSE: f"SET {', '.join(settings)};\n"})


def tsv(file: str, **columns: Type) -> Query:
    """A file with tabs, no header and no quoting."""
    return delimited(file, columns, "\t", header=False)


def lines(file: str) -> Query:
    """The one column `line`, of a file or a glob without tabs."""
    options = f"OPTIONS (has_header false, delimiter '\t', quote '\x01'{_compression(file)})"
    texts = {
        DUCKDB: tsv(file, line=TEXT).texts[DUCKDB],
        POLARS: f"pl.scan_lines('{file}')",
        DATAFUSION: "text",
        CLICKHOUSE: f"file('{file}', LineAsString)",
    }
    return Query(texts, _declare("text", "line VARCHAR", "CSV", file, options))


def named_lines(folder: str) -> Query:
    """The columns `line` and `file` of a folder's files."""
    rows = lines(f"{folder}/*")
    # Two of the engines know a file by its whole path.
    named = f"(SELECT line, '{folder}/' || {{}} AS file FROM {{}})"
    texts = {
        DUCKDB: rows.texts[DUCKDB].removesuffix(")") + ", filename='file')",
        POLARS: rows.texts[POLARS].removesuffix(")") + ", include_file_paths='file')",
        DATAFUSION: named.format("split_part(input_file_name(), '/', -1)", rows.texts[DATAFUSION]),
        CLICKHOUSE: named.format("_file", rows.texts[CLICKHOUSE]),
    }
    return Query(texts, rows.setup)


def parquet(file: str) -> Query:
    """A Parquet file, for DuckDB and Polars."""
    return Query({DUCKDB: f"read_parquet('{file}')", POLARS: f"pl.scan_parquet('{file}')"})


def piped(file: str, query: Query) -> Query:
    """The query with its file on stdin instead, which DataFusion cannot read."""
    texts = {
        engine: text.replace(
            f"'{file}'", "open(0, 'rb').read()" if engine is POLARS else "'/dev/stdin'"
        )
        for engine, text in query.texts.items()
        if engine is not DATAFUSION
    }
    return Query(texts, query.setup, f"cat {file} | ")


def json_lines(file: str, **columns: tuple[str, Type]) -> Query:
    """Columns from a field, or from a field of a field, such as `user.id`."""

    def schema(engine: Engine, column: str, nested: str) -> str:
        def spelled(path: str, kind: Type) -> str:
            outer, _, inner = path.partition(".")
            name = kind.of(engine)
            return column.format(outer, nested.format(inner, name) if inner else name)

        return ", ".join(spelled(*each) for each in columns.values())

    def selection(whole: str, nested: str) -> str:
        return ", ".join(
            (nested if "." in path else whole).format(*path.split("."), name=name)
            for name, (path, _) in columns.items()
        )

    duckdb = schema(DUCKDB, "'{}': '{}'", "STRUCT({} {})")
    polars = schema(POLARS, "'{}': {}", "pl.Struct({{'{}': {}}})")
    datafusion = schema(DATAFUSION, '"{}" {}', "STRUCT<{} {}>")
    clickhouse = schema(CLICKHOUSE, '"{}" {}', "Tuple({} {})")
    texts = {
        DUCKDB: f"read_json('{file}', format='newline_delimited', columns={{{duckdb}}})",
        POLARS: f"pl.scan_ndjson('{file}', schema={{{polars}}})",
        DATAFUSION: "events",
        CLICKHOUSE: f"file('{file}', JSONEachRow, '{clickhouse}')",
    }
    fields = selection('"{}" AS {name}', '"{}".{} AS {name}')
    expressions = selection("{name}=pl.col('{}')", "{name}=pl.col('{}').struct.field('{}')")
    return Query(texts, _declare("events", datafusion, "JSON", file, "")).then(
        dict.fromkeys(Engine, f"(SELECT {fields} FROM @)") | {POLARS: f"@.select({expressions})"}
    )
