"""Runs the statements on stdin in a Spark that has the settings given as NAME=VALUE.

Unlike the `spark-sql` command, it starts no Hive metastore.
"""

# mypy: disable-error-code="import-not-found"

import sys

from pyspark.sql import SparkSession

settings = dict(setting.split("=", 1) for setting in sys.argv[1:])
session = SparkSession.builder.config(map=settings).getOrCreate()
for statement in sys.stdin.read().split(";"):
    session.sql(statement)
