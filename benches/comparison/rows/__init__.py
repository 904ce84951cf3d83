"""The table of comparisons. A task and its peers get one thread; a job and its peers, all cores."""

from . import (
    cluster,
    engines,
    formats,
    h2o,
    held_out,
    patterns,
    records,
    resources,
    sql,
    tables,
    words,
)

SECTIONS = {
    "Queries": sql.ROWS,
    "Ready-made jobs on Hadoop": cluster.ROWS,
    "Parquet, codecs and HDFS": formats.ROWS,
    "N-grams, stop words and counts by file": words.TERM_ROWS,
    "Group-by questions of the H2O db-benchmark": h2o.ROWS,
    "Words": words.ROWS,
    "Patterns": patterns.ROWS,
    "Tables": tables.ROWS,
    "Logs and JSON lines": records.ROWS,
    "Inputs that are never tuned on": held_out.ROWS,
    "Whole jobs, locally and on Hadoop": engines.ROWS,
    "Memory, growth and start-up": resources.ROWS,
}

ROWS = [row for rows in SECTIONS.values() for row in rows]
