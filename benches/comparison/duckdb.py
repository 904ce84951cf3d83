"""DuckDB command lines. Every reader is told its schema, so that none spends time on sniffing."""

from shlex import quote

PLAIN_TSV = r"DELIMITER '\t', HEADER false, QUOTE '', ESCAPE '', NULLSTR '\N'"


def copy(query: str, options: str = PLAIN_TSV, setup: str = "") -> str:
    """A command that prints the query's result."""
    sql = f"{setup} COPY ({query}) TO '/dev/stdout' (FORMAT csv, {options})"
    return f"duckdb -init /dev/null -c {quote(sql)}"


def read_csv(file: str, columns: dict[str, str], options: str) -> str:
    """A table of the delimited file, given its columns' names and types."""
    return f"read_csv('{file}', auto_detect=false, columns={columns}, {options})"


def read_tsv(file: str, **columns: str) -> str:
    """A table of a file with tabs, no header and no quoting."""
    return read_csv(file, columns, r"delim='\t', header=false, quote='', escape=''")


def read_lines(file: str) -> str:
    """A table with the one column `line`, of a file without tabs."""
    return read_tsv(file, line="VARCHAR")
