"""Data as clusters keep it: in Parquet, compressed, and on HDFS."""

from dataclasses import replace

from ..queries.sources import parquet
from ..row import Command, Row
from ..workspace import hosted
from . import h2o, sql

_MANY_GROUPS = (3, 5, 7, 8, 10)
"""The H2O questions with 100,000 groups or more."""


def _against_reading(file: str, reader: Command, target: float, origin: str = "") -> Row:
    """The lightest H2O question, against a peer that only gets at the text."""
    text = f"{file.partition('.')[0]}.csv"
    return Row(
        "H2O q1 from HDFS" if origin else "H2O q1",
        file,
        Command(f"{h2o.Q1.command} {origin}{file}"),
        (reader,),
        target,
        expected=h2o.Q1.row(text).peers[0],
        ordered=True,
        against_release=False,
        on_hdfs=bool(origin),
    )


def _against_decoder(file: str, decoder: str, target: float) -> Row:
    return _against_reading(file, Command(f"{decoder} <{file}", f"{decoder} alone"), target)


def _against_blocks(codec: str) -> Row:
    file = f"h2o.csv.{codec}"
    reader = Command(f"{hosted('blocks.py')} unpack {codec} <{file}", "decoding alone")
    return _against_reading(file, reader, 1 / 1.2)


ROWS = [
    *(
        question.row("h2o.parquet", parquet("h2o.parquet"), 2 if number in _MANY_GROUPS else 1)
        for number, question in sql.H2O.items()
    ),
    replace(h2o.Q3.row("h2o.csv.gz"), target=1.2),
    _against_decoder("h2o-tenth.csv.bz2", "lbzip2 -d", 0.9),
    _against_decoder("h2o.csv.zst", "zstd -d", 1 / 1.2),
    *map(_against_blocks, ("snappy", "lz4")),
    _against_reading(
        "h2o.csv", Command("hadoop fs -cat /h2o.csv", "hadoop fs -cat alone"), 1, "hdfs:///"
    ),
]
