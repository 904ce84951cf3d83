//! Data as clusters keep it, written by the real programs and read on both engines.

use crate::assert_cluster_is_up;
use crate::support::{Run, Workdir};

const HADOOP: &str = r#""$HADOOP_HOME/bin/hadoop""#;

/// Has Hadoop write a table in every way that `Write.java` knows, and returns the table too.
fn written_by_hadoop() -> (Workdir, String) {
    let rows = (0..3000).map(|row| format!("k{},{row},é{}\n", row % 7, row * 7919 % 10_007));
    let table: String = ["key,n,text\n".to_owned()].into_iter().chain(rows).collect();
    let dir = Workdir::new();
    dir.write("in", &table);
    dir.write("Write.java", include_str!("Write.java"));
    dir.sh(&format!(
        "java $HADOOP_OPTS -Dfile.encoding=UTF-8 -cp \"$({HADOOP} classpath)\" Write.java"
    ))
    .text();
    (dir, table)
}

/// Parquet in partition folders, as `t`.
fn written_by_duckdb() -> Workdir {
    let dir = Workdir::new();
    let rows =
        "SELECT i, 'k' || i % 7 AS key, i / 8 AS x, i // 7000 AS part FROM range(20000) AS r(i)";
    let copy =
        format!("COPY ({rows}) TO 't' (FORMAT parquet, ROW_GROUP_SIZE 2048, PARTITION_BY part)");
    dir.command("duckdb").args(["-c", "SET threads = 1", "-c", &copy]).run().text();
    dir
}

#[track_caller]
fn same_on_both(dir: &Workdir, job: &str, lines: usize) {
    let job = format!("tabmill {job} -D fs.local.block.size=50000");
    let local = dir.sh(&job).text();
    assert_eq!(local.lines().count(), lines);
    assert!(local == dir.sh(&format!("{job} --engine hadoop")).text(), "{job} differs");
}

#[test]
#[ignore = "needs Hadoop"]
fn sequence_files_and_snappy() {
    let (dir, table) = written_by_hadoop();
    let rows = table.split_once('\n').unwrap().1.replace(',', "\t");
    for name in dir.list("packed").iter().filter(|name| !name.starts_with('.')) {
        let read = dir.sh(&format!(
            "tabmill select key,n,text --threads 2 -D fs.local.block.size=999 packed/{name}"
        ));
        assert!(read.text() == rows, "{name} is read wrongly");
        let file = dir.read(format!("packed/{name}"));
        dir.write(format!("cut/{name}"), &file[..file.len() - 25]);
        dir.sh(&format!("tabmill count cut/{name}")).fails(1, &[name, "damaged"]);
    }
    same_on_both(&dir, "stats --key _file,key --value n --stats count,sum packed", 7 * 7);
    // Each of several mappers starts at a sync mark.
    same_on_both(&dir, "stats --key _file,1 --value 2 --stats count,sum --null n long", 2 * 8);

    assert!(dir.read("randomised.bz2")[14] >= 0x80, "Hadoop has not randomised its block");
    assert_eq!(dir.sh("tabmill wordcount randomised.bz2").text(), "again\t18000\nand\t9000\n");

    let job = "tabmill run -D fs.local.block.size=25000 -inputformat SequenceFileAsTextInputFormat \
               -input 'types,packed/*.seq,long' -mapper cat -reducer NONE";
    dir.sh(&format!("{job} -output local; {job} -output hadoop --engine hadoop")).text();
    let parts = |folder| {
        let mut parts: Vec<_> = dir.parts(folder).into_iter().map(|(_, part)| part).collect();
        parts.retain(|part| !part.is_empty());
        parts.sort();
        parts
    };
    assert!(parts("local").concat().len() > (6 + 2 * 12) * table.len());
    assert!(parts("local").len() > 6 + 6 + 2 * 4, "the long files are not split");
    assert!(parts("local") == parts("hadoop"));
}

#[test]
#[ignore = "needs Hadoop and DuckDB"]
fn parquet_and_partitions() {
    let dir = written_by_duckdb();
    dir.write("t/part=3/late.csv", "i,key,x\n20000,k0,0.5\n");
    same_on_both(&dir, "select i,x,part,_file t", 20_001);
    dir.write("t/part=9/broken.parquet", b"PAR1\x15");
    same_on_both(
        &dir,
        "stats --key part,key --value x --where 'part < 9' --reducers 2 t",
        3 * 7 + 1,
    );
}

#[test]
#[ignore = "needs Hadoop"]
fn partitions_of_text() {
    let dir = Workdir::new();
    dir.write("t/dt=a%3Ab/1.csv", "name,km\nx,1\ny,2\n");
    dir.write("t/dt=c/broken.gz", "not gzip");
    same_on_both(&dir, "count --key dt,name,_file --where 'dt != c' t", 2);
}

#[test]
#[ignore = "needs a cluster and DuckDB"]
fn hdfs_is_read_with_and_without_yarn() {
    assert_cluster_is_up();
    let dir = written_by_duckdb();
    dir.sh("mkdir text; seq 400000 >text/numbers; seq 9 | gzip >text/more.gz; echo 1 >text/_no")
        .text();
    dir.sh(&format!(
        "mkdir formats; mv t text formats; {HADOOP} fs -D dfs.blocksize=1048576 -put formats /"
    ))
    .text();
    let stats = "stats --key part,key --value x --where 'part > 0'";
    let sum = "stats --value 1 --stats count,sum -D fs.local.block.size=300000";
    for (job, input) in [(stats, "t"), (sum, "text"), (sum, "te*/n*"), (sum, "text/_no")] {
        let on_disk = dir.sh(&format!("tabmill {job} 'formats/{input}'")).text();
        assert_eq!(dir.sh(&format!("tabmill {job} 'hdfs:///formats/{input}'")).text(), on_disk);
    }
    dir.sh("tabmill count hdfs:///formats/none")
        .fails(1, &["cannot find the input hdfs:///formats/none"]);
    let query = "SELECT part, key, sum(x) FROM 'formats/t' WHERE part > 0 GROUP BY ALL";
    let on_yarn = dir.tabmill(&["query", "--engine", "hadoop", &query.replace("'f", "'/f")]).text();
    assert_eq!(on_yarn, dir.tabmill(&["query", query]).text());
}

#[test]
#[ignore = "needs a cluster"]
fn a_file_that_is_open_for_writing_is_refused_or_read_in_whole_blocks_without_yarn() {
    assert_cluster_is_up();
    let dir = Workdir::new();
    dir.write("Abandon.java", include_str!("Abandon.java"));
    dir.sh(&format!("java $HADOOP_OPTS -cp \"$({HADOOP} classpath)\" Abandon.java")).text();
    assert_eq!(dir.sh("tabmill count hdfs:///open/unflushed").text(), "total\t131072\n");
    let count = "tabmill count hdfs:///open/flushed";
    dir.sh(count).fails(1, &["/open/flushed", "open for writing", "recoverLease"]);
    let debug = format!("{HADOOP} org.apache.hadoop.hdfs.tools.DebugAdmin");
    dir.sh(&format!("{debug} recoverLease -path /open/flushed -retries 10")).text();
    assert_eq!(dir.sh(count).text(), "total\t196608\n");
}

/// The only replica loses its blocks once the mapper has started, so its data node hangs up.
#[test]
#[ignore = "needs a cluster"]
fn a_data_node_that_fails_in_mid_read_fails_the_job_without_yarn() {
    assert_cluster_is_up();
    let dir = Workdir::new();
    dir.sh(&format!("seq 9000000 >lost; {HADOOP} fs -D dfs.blocksize=8388608 -put lost /")).text();
    let replicas =
        format!(r#""$HADOOP_CONF_DIR/../dfs/data" -newer {}/lost"#, dir.root().display());
    let cut = format!("find {replicas} -name 'blk_*[0-9]' -exec truncate -s 4M {{}} +");
    dir.write("mapper.sh", format!("read -r first; {cut}; wc -l"));
    dir.sh("tabmill run -D mapreduce.job.maps=1 -D fs.local.block.size=99000000 -input hdfs:///lost -mapper 'sh mapper.sh' -output out")
        .fails(1, &["cannot read", "/lost"]);
    assert!(!dir.root().join("out").exists());
}

/// These need what the recipes of Hive and Spark do, and run with them.
mod recipes {
    use super::*;

    const SPARK: &str = r#"
from pyspark.sql import SparkSession
spark = SparkSession.builder.config("spark.sql.session.timeZone", "UTC").getOrCreate()
table = spark.range(5000).selectExpr(
    "id", "cast(id * 1.25 - 99 as decimal(24, 3)) as price", "if(id % 3 = 0, null, concat('t', id * id)) as text",
    "timestamp_seconds(id * 100001 - 99999) as at", "named_struct('a', id % 5 = 0) as s", "map(1, 2) as map",
    "if(id % 4 = 0, null, concat('a/b:', id % 2)) as part")
table.write.partitionBy("part").option("compression", "lz4").option("parquet.dictionary.page.size", 2000).parquet("v1")
table.write.partitionBy("part").option("parquet.writer.version", "v2").parquet("v2")
rows = spark.read.parquet("v1").selectExpr(*(f"coalesce(string({it}), '\\\\N')" for it in "COLUMNS".split(",")))
lines = rows.rdd.map("\t".join).cache()
lines.saveAsTextFile("text", "org.apache.hadoop.io.compress.Lz4Codec")
lines.map(lambda line: (0, line)).saveAsSequenceFile("sequence", "org.apache.hadoop.io.compress.Lz4Codec")
open("expected", "w").write("".join(line + "\n" for line in lines.collect()))
"#;

    const HIVE: &str = "
        CREATE EXTERNAL TABLE numbers (id INT, moment TIMESTAMP) LOCATION 'file://ROOT/numbers';
        CREATE TABLE columns (id INT, price DECIMAL(7, 2), moment TIMESTAMP) PARTITIONED BY (part STRING)
            STORED AS PARQUET LOCATION 'file://ROOT/parquet';
        SET hive.exec.dynamic.partition.mode = nonstrict;
        INSERT INTO columns PARTITION (part)
            SELECT id, id / 4, moment, if(id % 3 = 0, NULL, 'a=b c') FROM numbers;
        CREATE TABLE pairs ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
            STORED AS SEQUENCEFILE LOCATION 'file://ROOT/sequence' AS SELECT * FROM columns;
        SELECT * FROM columns;";

    const POLARS: &str = r#"
import polars as pl
id = pl.int_range(300_000)
table = pl.select(id=id, x=id / 7 + 0.01, text=pl.when(id % 3 > 0).then(pl.format("t{}", id % 1000)), part=id % 2)
table.write_parquet("t", partition_by="part")
pl.read_parquet("t").write_csv("expected", separator="\t", include_header=False, null_value="\\N")
"#;

    #[track_caller]
    fn assert_rows(dir: &Workdir, selection: &str, expected: &str) {
        let read = dir.sh(&format!("tabmill select {selection}")).text();
        let [mut read, mut expected] = [&read, expected].map(|it| it.lines().collect::<Vec<_>>());
        read.sort_unstable();
        expected.sort_unstable();
        assert!(read.len() >= 1000 && read.len() == expected.len(), "{selection}");
        read.iter().zip(expected).for_each(|(read, expected)| assert_eq!(*read, expected));
    }

    #[test]
    #[ignore = "needs Spark"]
    fn spark_writes() {
        let (dir, columns) = (Workdir::new(), "id,price,text,at,s.a,part");
        crate::recipes::run_spark(&dir, &SPARK.replace("COLUMNS", columns));
        let expected = String::from_utf8(dir.read("expected")).unwrap();
        for input in ["v1", "v2"] {
            assert_rows(&dir, &format!("{columns} {input}"), &expected);
        }
        for input in ["text", "sequence"] {
            assert_rows(&dir, &format!("1,2,3,4,5,6 --format tsv --no-header {input}"), &expected);
        }
    }

    #[test]
    #[ignore = "needs Hive"]
    fn hive_writes() {
        let dir = Workdir::new();
        let row = |id| format!("{id}\x01{}-01-31 10:00:59\n", 1950 + id % 100);
        dir.write("numbers/all", (0..1000).map(row).collect::<String>());
        let read =
            crate::recipes::run_hive(&dir, &HIVE.replace("ROOT", dir.root().to_str().unwrap()));
        let expected = read.replace("__HIVE_DEFAULT_PARTITION__", "\\N");
        assert_rows(&dir, "id,price,moment,part parquet", &expected);
        assert_rows(&dir, "1,2,3,4 --format tsv --no-header sequence", &read);
    }

    #[test]
    #[ignore = "needs Polars"]
    fn polars_writes() {
        let dir = Workdir::new();
        dir.command("python3").args(["-c", POLARS]).run().text();
        assert_rows(&dir, "id,x,text,part t", &String::from_utf8(dir.read("expected")).unwrap());
    }
}
