//! Partition folders and `_file` as columns.

use crate::support::Workdir;

fn table() -> Workdir {
    let dir = Workdir::new();
    dir.write("t/dt=2024-01-01/city=S%C3%A3o%2FPaulo/a.csv", "name,km\nx,1\ny,2\n");
    dir.write("t/dt=2024-01-02/city=a%09b/b.csv", "name,km\n\"x\tx\",30\n");
    dir.write("t/dt=__HIVE_DEFAULT_PARTITION__/city=7/c.jsonl", "{\"name\":\"z\",\"km\":400}\n");
    dir
}

#[test]
fn folders_and_the_file_name_are_columns() {
    assert_eq!(
        table().sh("tabmill select DT,name,city,_file t").text(),
        "2024-01-01\tx\tSão/Paulo\ta.csv\n2024-01-01\ty\tSão/Paulo\ta.csv\n\
         2024-01-02\tx\\tx\ta\\tb\tb.csv\n\\N\tz\t7\tc.jsonl\n"
    );
    let counts = table().sh("tabmill count --key dt -D fs.local.block.size=5 t").text();
    assert_eq!(counts, "2024-01-01\t2\n2024-01-02\t1\n\\N\t1\n");
}

#[test]
fn a_star_ends_with_the_folders() {
    let query = "SELECT *, _file FROM 't/dt=2024-01-01' WHERE km = 2";
    let rows = table().tabmill(&["query", "--print-header", query]).text();
    assert_eq!(rows, "name\tkm\tdt\tcity\t_file\ny\t2\t2024-01-01\tSão/Paulo\ta.csv\n");
}

#[test]
fn a_filter_leaves_other_folders_unread() {
    let dir = table();
    dir.write("t/dt=2023-12-31/city=x/broken.gz", "not gzip");
    let sum =
        |filter| dir.sh(&format!("tabmill stats --value km --stats sum --where '{filter}' t"));
    assert_eq!(sum("dt = 2024-01-01").text(), "total\t3\n");
    assert_eq!(sum("dt ~ ^2024").text(), "total\t33\n");
    assert_eq!(sum("city = 7.0").text(), "total\t400\n");
    sum("km > 0").fails(1, &["broken.gz"]);
    assert_eq!(dir.sh("tabmill count --where 'dt = never' t/dt=2024*").text(), "total\t0\n");
}

#[test]
fn a_column_of_the_file_comes_before_a_folder_of_its_name() {
    let dir = Workdir::new();
    dir.write("t/year=2024/a.csv", "year,n\n1999,1\n2024,2\n");
    dir.write("t/year=2025/a.csv", "year,n\n2024,3\n");
    assert_eq!(dir.sh("tabmill select n --where 'year = 2024' t").text(), "2\n3\n");
    assert_eq!(dir.sh("tabmill select n --where 'year = 1999' t").text(), "1\n");
}
