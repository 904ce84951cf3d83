"""What a query does with its rows. SQL steps are subqueries, which every engine flattens."""

from dataclasses import replace

from .engines import CLICKHOUSE, DATAFUSION, DUCKDB, POLARS, Engine, Query

DEFAULT_STATS = "count,sum,min,max,mean"

# In the order of `Engine`. For Polars, these are methods of the column.
_STATS = {
    "count": ("count({})", "count()", "count({})", "count({})"),
    "sum": ("sum({})", "sum()", "sum({})", "sum({})"),
    "min": ("min({})", "min()", "min({})", "min({})"),
    "max": ("max({})", "max()", "max({})", "max({})"),
    "mean": ("avg({})", "mean()", "avg({})", "avg({})"),
    "stddev": ("stddev({})", "std()", "stddev({})", "stddevSamp({})"),
    "median": ("median({})", "median()", "median({}::DOUBLE)", "quantileExactInclusive(0.5)({})"),
    "p99": (
        "quantile_cont({}, 0.99)",
        "quantile(0.99, 'linear')",
        "percentile_cont({}::DOUBLE, 0.99)",
        "quantileExactInclusive(0.99)({})",
    ),
    "distinct": (
        "count(DISTINCT {})",
        "drop_nulls().n_unique()",
        "count(DISTINCT {})",
        "uniqExact({})",
    ),
}


def _step(sql: str, polars: str) -> dict[Engine, str]:
    return dict.fromkeys(Engine, f"({sql})") | {POLARS: f"@.{polars}"}


def spelled(rows: Query, sql: str, polars: str, **dialects: str) -> Query:
    """A whole query. An engine named in `dialects` has SQL of its own, which suits it better."""
    own = {Engine[name.upper()]: f"({text})" for name, text in dialects.items()}
    return rows.then(_step(sql, polars) | own)


def select(rows: Query, columns: str) -> Query:
    """Some of the columns."""
    return rows.then(_step(f"SELECT {columns} FROM @", f"select({columns.split(',')})"))


def where(rows: Query, column: str, operator: str, value: str | int) -> Query:
    """The rows that pass a comparison."""
    polars = f"filter(pl.col('{column}') {'==' if operator == '=' else operator} {value!r})"
    return rows.then(_step(f"SELECT * FROM @ WHERE {column} {operator} {value!r}", polars))


def join(rows: Query, other: Query, column: str) -> Query:
    """The inner join."""
    steps = {
        engine: f"@.join({text}, on='{column}')"
        if engine is POLARS
        else f"(SELECT * FROM @ AS l JOIN {text} AS r USING ({column}))"
        for engine, text in other.texts.items()
    }
    return rows.beside(other).then(steps)


def _grouped(rows: Query, keys: str, sql: dict[Engine, str], polars: str, order: str) -> Query:
    steps = {
        engine: f"(SELECT {keys}, {results} FROM @ GROUP BY {keys} {order})"
        for engine, results in sql.items()
    }
    return rows.then(steps | {POLARS: f"@.group_by({keys.split(',')}).{polars}"})


def _by_key(keys: str, ordered: bool) -> tuple[str, str]:
    """The SQL and the method of Polars that order a result, if it is to be ordered."""
    order = ", ".join(f"{key} NULLS FIRST" for key in keys.split(","))
    return (f"ORDER BY {order}", f".sort({keys.split(',')})") if ordered else ("", "")


def count(rows: Query, keys: str, *, ordered: bool = True, top: int = 0) -> Query:
    """What `tabmill count` prints."""
    order, sort = _by_key(keys, ordered)
    if top:
        order = f"ORDER BY n DESC, {keys} LIMIT {top}"
        sort = f".sort('n', '{keys}', descending=[True, False]).head({top})"
    return _grouped(rows, keys, dict.fromkeys(Engine, "count(*) AS n"), f"len('n'){sort}", order)


def stats(
    rows: Query, keys: str, values: str, names: str = DEFAULT_STATS, *, ordered: bool = True
) -> Query:
    """What `tabmill stats` prints: each of the statistics of each of the value columns."""
    wanted = [(value, name) for value in values.split(",") for name in names.split(",")]
    sql = {
        engine: ", ".join(_STATS[name][position].format(value) for value, name in wanted)
        for position, engine in enumerate(Engine)
    }
    polars = "agg({})".format(
        ", ".join(f"{name}_{value}=pl.col('{value}').{_STATS[name][1]}" for value, name in wanted)
    )
    # Polars makes 0 of the sum of no values, where the others have none.
    for value, name in wanted:
        if name == "sum" and (value, "count") in wanted:
            polars += f".with_columns(pl.when(pl.col('count_{value}') > 0).then('sum_{value}'))"
    order, sort = _by_key(keys, ordered)
    return _grouped(rows, keys, sql, polars + sort, order)


def lowercase(lines: Query) -> Query:
    """The lines in Unicode lower case."""
    step = _step("SELECT lower(line) AS line FROM @", "select(pl.col('line').str.to_lowercase())")
    return lines.then(step | {CLICKHOUSE: "(SELECT lowerUTF8(line) AS line FROM @)"})


def blank(lines: Query, characters: str) -> Query:
    """The lines with a space in place of each of these ASCII characters."""
    replaced = "line"
    for character in characters:
        replaced = f"replace({replaced}, '{character}', ' ')"
    polars = f"select(pl.col('line').str.replace_many({list(characters)}, [' ']))"
    translated = f"translate(line, '{characters}', '{' ' * len(characters)}')"
    step = _step(f"SELECT {replaced} AS line FROM @", polars)
    return lines.then(step | {CLICKHOUSE: f"(SELECT {translated} AS line FROM @)"})


def words(lines: Query, beside: str = "") -> Query:
    """The column `word`, of lines whose words are set apart by spaces, and the column `beside`."""
    sql, polars = (f"{beside}, ", f"'{beside}', ") if beside else ("", "")
    split = lines.then(
        {
            DUCKDB: f"(SELECT {sql}unnest(string_split(line, ' ')) AS word FROM @)",
            POLARS: f"@.select({polars}word=pl.col('line').str.split(' ')).explode('word')",
            DATAFUSION: f"(SELECT {sql}unnest(string_to_array(line, ' ')) AS word FROM @)",
        }
    )
    clickhouse = lines.then(
        {CLICKHOUSE: f"(SELECT {sql}arrayJoin(splitByWhitespace(line)) AS word FROM @)"}
    )
    return replace(lines, texts={**where(split, "word", "!=", "").texts, **clickhouse.texts})


def word_pairs(lines: Query) -> Query:
    """The column `word`, of each two words in a row within a line."""
    lists = lines.then(
        {
            DUCKDB: "(SELECT list_filter(string_split(line, ' '), lambda s: s != '') AS w FROM @)",
            POLARS: "@.select(w=pl.col('line').str.split(' ').list.filter(pl.element() != ''))",
            DATAFUSION: "(SELECT array_remove_all(string_to_array(line, ' '), '') AS w FROM @)",
            CLICKHOUSE: "(SELECT splitByWhitespace(line) AS w FROM @)",
        }
    )
    joined = "SELECT a || ' ' || b AS word FROM"
    return spelled(
        lists,
        f"{joined} (SELECT unnest(array_pop_back(w)) a, unnest(array_pop_front(w)) b FROM @)",
        "filter(pl.col('w').list.len() > 1)"
        ".select(a=pl.col('w').list.head(pl.col('w').list.len() - 1), b=pl.col('w').list.slice(1))"
        ".explode('a', 'b').select(word=pl.concat_str('a', 'b', separator=' '))",
        clickhouse=f"{joined} @ ARRAY JOIN arrayPopBack(w) AS a, arrayPopFront(w) AS b",
    )


def without(counts: Query, words: str) -> Query:
    """The counts of all but these words, in order."""
    stop_words = words.split()
    # No count is 0, but asking keeps the engines from testing each occurrence before they count.
    return spelled(
        counts,
        f"SELECT * FROM @ WHERE word NOT IN {tuple(stop_words)} OR n = 0 ORDER BY word",
        f"filter(~pl.col('word').is_in({stop_words}) | (pl.col('n') == 0)).sort('word')",
    )


def with_one(rows: Query) -> Query:
    """The rows with a last column of ones."""
    return rows.then(_step("SELECT *, 1 FROM @", "with_columns(one=1)"))


def _literal(pattern: str, engine: Engine) -> str:
    if engine is POLARS:
        return repr(pattern)
    # RE2 has no such flag, and ClickHouse reads backslashes in strings as escapes.
    pattern = pattern.removeprefix("(?-u)").replace("'", "''")
    return "'{}'".format(pattern.replace("\\", "\\\\") if engine is CLICKHOUSE else pattern)


def matches(lines: Query, pattern: str) -> Query:
    """The column `word`, of every match. DataFusion can only find a line's first."""
    duckdb, polars, _, clickhouse = (_literal(pattern, engine) for engine in Engine)
    return lines.then(
        {
            DUCKDB: f"(SELECT unnest(regexp_extract_all(line, {duckdb})) AS word FROM @)",
            POLARS: f"@.select(word=pl.col('line').str.extract_all({polars}))"
            ".explode('word').drop_nulls()",
            CLICKHOUSE: f"(SELECT arrayJoin(extractAll(line, {clickhouse})) AS word FROM @)",
        }
    )


def groups(lines: Query, pattern: str, columns: str) -> Query:
    """The groups of each line's first match, as columns. Lines without one are dropped."""
    duckdb, polars, datafusion, clickhouse = (_literal(pattern, engine) for engine in Engine)
    names = columns.split(",")
    parts = ", ".join(f"found[{number}] AS {name}" for number, name in enumerate(names, 1))
    return lines.then(
        {
            DUCKDB: f"(FROM (SELECT unnest(regexp_extract(line, {duckdb}, {names})) FROM @)"
            f" WHERE {names[0]} != '')",
            POLARS: f"@.select(pl.col('line').str.extract_groups({polars})"
            f".struct.rename_fields({names}).struct.unnest()).drop_nulls('{names[0]}')",
            DATAFUSION: f"(SELECT {parts} FROM (SELECT regexp_match(line, {datafusion}) AS found"
            " FROM @) WHERE found IS NOT NULL)",
            CLICKHOUSE: f"(SELECT {parts} FROM (SELECT extractGroups(line, {clickhouse}) AS found"
            " FROM @) WHERE notEmpty(found))",
        }
    )


def integer(rows: Query, text: str, column: str) -> Query:
    """The rows with one more column: `text` as a whole number, or else missing."""
    polars = f"with_columns({column}=pl.col('{text}').cast(pl.Int64, strict=False))"
    step = _step(f"SELECT *, try_cast({text} AS BIGINT) AS {column} FROM @", polars)
    return rows.then(step | {CLICKHOUSE: f"(SELECT *, toInt64OrNull({text}) AS {column} FROM @)"})
