"""One query, spelled for each of DuckDB, Polars, DataFusion and ClickHouse.

`sources` reads files, `steps` works on their rows, and `engines` turns the result into commands.
"""
