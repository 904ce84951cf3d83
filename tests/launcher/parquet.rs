//! Parquet as DuckDB writes it, beside what DuckDB reads back.

use crate::support::{Run, Workdir};

/// Each type, with nulls in some columns, and few enough values in others for a dictionary.
const TABLE: &str = "
    SELECT i AS id, (i % 7 - 3)::TINYINT AS tiny, (i % 8 * 536000000)::UINTEGER AS u32,
        18446744073709551615::UBIGINT - i::UBIGINT AS u64, -9223372036854775807 - 1 + i % 3 AS least,
        CASE WHEN i % 5 > 0 THEN ((i * 37 - 9000) * 0.01)::DECIMAL(9, 2) END AS price,
        (i::HUGEINT * 1000000007 * 1000000009 - 5)::DECIMAL(33, 0) * 0.001 AS big,
        i * 37 % 1000 + 0.25::DOUBLE AS double, (i % 50 + 0.1)::FLOAT AS float,
        CASE WHEN i % 11 > 0 THEN ['Oslo', 'São Paulo', 'NA', '007'][i % 4 + 1] END AS city,
        CASE WHEN i % 3 > 0 THEN 'text ' || i * 7919 END AS text, i % 2 = 0 AS even,
        DATE '1969-06-01' + i::INT AS day, (TIMESTAMP '1969-12-31' + to_microseconds(i * 50000010 + i % 2)) AS at,
        md5(i::TEXT)::UUID AS uuid, NULL::INT AS nothing,
        CASE WHEN i % 9 > 0 THEN {'a': nullif(i % 4, 0), 'b': {'c': 'c' || i % 2}} END AS s,
        [i] AS list
    FROM range(7000) AS numbers(i)";
const COLUMNS: &str =
    "id,tiny,u32,u64,least,price,big,double,float,city,text,even,day,at,uuid,nothing,s.a,s.b.c";

fn duckdb(dir: &Workdir, sql: &str) -> String {
    let flags = ["-list", "-noheader", "-separator", "\t", "-nullvalue", r"\N", "-c", sql];
    dir.command("duckdb").args(flags).run().text()
}

fn written(options: &str) -> Workdir {
    let dir = Workdir::new();
    duckdb(
        &dir,
        &format!("COPY ({TABLE}) TO 't' (FORMAT parquet, ROW_GROUP_SIZE 2048, {options})"),
    );
    dir
}

#[test]
#[ignore = "needs DuckDB"]
fn every_type_reads_as_duckdb_reads_it() {
    let quoted = COLUMNS.replace(",at,", r#","at","#);
    let ways =
        [("V1", "uncompressed"), ("V2", "snappy"), ("V1", "gzip"), ("V2", "zstd"), ("V1", "lz4")];
    for (version, codec) in ways {
        let dir = written(&format!("COMPRESSION {codec}, PARQUET_VERSION {version}"));
        let theirs = duckdb(&dir, &format!("SELECT {quoted} FROM read_parquet('t')"));
        let ours =
            dir.sh(&format!("tabmill select {COLUMNS} -D fs.local.block.size=30000 t")).text();
        assert_eq!(ours.lines().count(), 7000);
        ours.lines().zip(theirs.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    }
}

#[test]
#[ignore = "needs DuckDB"]
fn jobs_agree_with_duckdb() {
    let dir = written("COMPRESSION snappy");
    dir.write("parity.csv", "even,word\ntrue,even\nfalse,odd\n");
    let cases = [
        ("count", "SELECT 'total', count(*) FROM t"),
        ("count --key city,s.a", r"SELECT coalesce(city, '\N'), coalesce(s.a::TEXT, '\N'), count(*) FROM t GROUP BY ALL"),
        (
            "stats --key even --value price,double --stats count,sum --where 'id >= 2048' --where 'city = Oslo'",
            "SELECT even, count(price), rtrim(rtrim(sum(price)::TEXT, '0'), '.'), count(double),
                rtrim(rtrim(sum(double)::TEXT, '0'), '.') FROM t WHERE id >= 2048 AND city = 'Oslo' GROUP BY ALL",
        ),
        ("stats --value city --stats distinct", "SELECT 'total', count(DISTINCT city) FROM t"),
        ("select id --where 'day = 1980-01-01'", "SELECT id FROM t WHERE day = '1980-01-01'"),
        ("count --key word --lookup parity.csv --on even", "VALUES ('even', 3500), ('odd', 3500)"),
    ];
    for (job, sql) in cases {
        let sql = format!("CREATE VIEW t AS FROM read_parquet('t'); FROM ({sql}) ORDER BY ALL");
        assert_eq!(dir.sh(&format!("tabmill {job} t")).text(), duckdb(&dir, &sql), "{job}");
    }
    let query = "SELECT city, year(day) AS y, count(s.a), max(text), sum(tiny), max(id * 2) FROM 't.parquet'
        WHERE even AND price > 1 GROUP BY ALL ORDER BY 1, 2";
    dir.write("t.parquet", dir.read("t"));
    assert_eq!(dir.tabmill(&["query", query]).text(), duckdb(&dir, query));
    dir.sh("tabmill select list t").fails(1, &["t: ", "\"list\" holds lists"]);
    let described = dir.sh("tabmill describe t 2>&1").text();
    assert!(
        described.contains("not read: list")
            && described.contains("\ntiny\tnumber\t0\t0\t7\t-3\t3\t0\n")
    );
    dir.sh("tabmill count --key citi t").fails(1, &["t: ", "did you mean \"city\""]);
    dir.sh("tabmill stats --value city --where 'id > 4999' t").fails(1, &["t, row 5001: ", "Oslo"]);
    dir.sh("tabmill count - <t").fails(1, &["Parquet", "as a file"]);
}

#[test]
#[ignore = "needs DuckDB"]
fn a_query_takes_the_types_that_the_file_declares() {
    let dir = Workdir::new();
    let late = "SELECT i AS n, i > 10009 AS b, DATE '2000-01-01' + i::INT AS d, d::TIMESTAMP AS t";
    let rows = format!(
        "SELECT ['4.3.2024', '2024-03-04'][i % 2 + 1] AS day, i::TEXT AS code, late.*
         FROM range(10020) AS r(i) LEFT JOIN ({late} FROM range(10005, 10020) AS r(i)) AS late
         ON i = n ORDER BY i"
    );
    duckdb(&dir, &format!("COPY ({rows}) TO 't.parquet'"));
    let query = "SELECT day, max(code), max(n), count(*) FILTER (WHERE b), min(d) + 1, max(t)
        FROM 't.parquet' GROUP BY day ORDER BY day";
    assert_eq!(dir.tabmill(&["query", query]).text(), duckdb(&dir, query));
}

#[test]
#[ignore = "needs DuckDB"]
fn texts_are_escaped_and_other_jobs_read_lines() {
    let dir = Workdir::new();
    duckdb(
        &dir,
        r"COPY (FROM (VALUES (E'a\tb\nc\\', 1), (NULL, 2), ('a', 2)) AS t(s, n)) TO 't.parquet'",
    );
    assert_eq!(dir.sh("tabmill select s,n t.parquet").text(), "a\\tb\\nc\\\\\t1\n\\N\t2\na\t2\n");
    assert_eq!(dir.sh("tabmill wordcount --top 2 t.parquet").text(), "2\t2\na\t2\n");
}

#[test]
#[ignore = "needs DuckDB"]
fn row_groups_and_folders_that_a_filter_rules_out_are_not_read() {
    let dir = written("COMPRESSION snappy");
    let mut file = dir.read("t");
    file[4..100].fill(0xff);
    dir.write("t", file);
    assert_eq!(dir.sh("tabmill count --where 'id > 2047' t").text(), "total\t4952\n");
    dir.sh("tabmill count --where 'id >= 2047' t").fails(1, &["t: ", "damaged"]);

    let dir = written("PARTITION_BY (city)");
    dir.write("t/city=Oslo/broken.parquet", b"PAR1\x15");
    let counted = dir.sh("tabmill count --key city --where 'city ~ São' t").text();
    assert_eq!(counted, "São Paulo\t1591\n");
    let query = "SELECT city, count(*) FROM 't' WHERE city IN ('São Paulo', 'Rome') GROUP BY 1";
    assert_eq!(dir.tabmill(&["query", query]).text(), counted);
}

#[test]
#[ignore = "needs DuckDB"]
fn damage_is_an_error_that_names_the_file() {
    let dir = Workdir::new();
    let rows =
        "SELECT nullif(i % 5, 0) AS n, 'k' || i % 3 AS k, 't' || i AS t FROM range(60) AS r(i)";
    duckdb(&dir, &format!("COPY ({rows}) TO 'good' (FORMAT parquet, COMPRESSION zstd)"));
    let good = dir.read("good");
    let read = |file: &[u8]| {
        dir.write("bad", file);
        dir.tabmill(&["select", "n,k,t", "--memory", "64M", "bad"])
    };
    read(&good[..good.len() - 1]).fails(1, &["bad: ", "cut short"]);
    read(&good.repeat(2)).fails(1, &["bad: ", "several Parquet files"]);
    dir.write("empty.parquet", "");
    dir.sh("tabmill count empty.parquet").fails(1, &["empty.parquet: ", "cut short"]);
    // The first page's header says that it unpacks to 2 GiB.
    read(&[&good[..7], b"\xfe\xff\xff\xff\x0f\x15\x02", &good[14..]].concat())
        .fails(1, &["bad: ", "--memory"]);
    // Without checksums a value may change unnoticed, but no row may go missing.
    for at in (4..good.len()).step_by(5) {
        let mut file = good.clone();
        file[at] ^= 1 << (at % 8);
        match read(&file) {
            outcome if outcome.code == Some(0) => {
                assert_eq!(
                    outcome.stdout.iter().filter(|&&byte| byte == b'\n').count(),
                    60,
                    "{at}"
                );
            }
            outcome => outcome.fails(1, &["bad: "]),
        }
    }
}

#[test]
#[ignore = "needs DuckDB"]
fn groups_are_found_by_code_while_dictionaries_change_and_tables_fill() {
    let dir = Workdir::new();
    let table = "SELECT 'k' || (i * 7 % 40 + i // 500) AS a, nullif(i % 30, 7) AS b, i AS v FROM range(30000) AS numbers(i)";
    duckdb(&dir, &format!("COPY ({table}) TO 't.parquet' (ROW_GROUP_SIZE 4096)"));
    let query = "SELECT a, b, count(*), sum(v) FROM 't.parquet' WHERE v >= 9000 AND b > 2
        GROUP BY a, b ORDER BY a, b::TEXT";
    let theirs = duckdb(&dir, query);
    for memory in ["100K", "1G"] {
        assert_eq!(dir.tabmill(&["query", "--memory", memory, query]).text(), theirs);
        let stats = "tabmill stats --key a,b --value v --stats count,sum --where 'v >= 9000' --where 'b > 2'";
        assert_eq!(dir.sh(&format!("{stats} --memory {memory} t.parquet")).text(), theirs);
    }
}
