//! How a file's header, delimiter and last rows are found, by tasks and by jobs alike.

use crate::rows::{reads, rejects};
use crate::support::Workdir;
use crate::{prints, refuses};

const SUM: &str = "stats --key k --value v --stats sum";

/// The ways in which a job may be handed the file `in`.
const WAYS: [&str; 4] =
    ["-q in", "-q - <in", "-q -D fs.local.block.size=1 in", "-q -D fs.local.block.size=11 in"];

/// Each job makes its output of its file, however it is handed that.
#[track_caller]
fn jobs_print(cases: &[(&str, &str, &str)]) {
    for way in WAYS {
        in_jobs(cases, &format!("{way} 2>log || cat log"), prints);
    }
}

#[track_caller]
fn jobs_refuse(cases: &[(&str, &str, &str)]) {
    for way in WAYS {
        in_jobs(cases, way, |cases| refuses(1, cases));
    }
}

fn in_jobs(cases: &[(&str, &str, &str)], way: &str, check: impl Fn(&[(&str, &str, &str)])) {
    let commands: Vec<_> =
        cases.iter().map(|case| format!("cat >in; tabmill {} {way}", case.0)).collect();
    let cases = commands.iter().zip(cases).map(|(command, case)| (&**command, case.1, case.2));
    check(&cases.collect::<Vec<_>>());
}

#[test]
fn the_header_is_chosen_by_the_table_below_it() {
    let long = |line: &str| format!("{}k,v\na,1\n", line.repeat(300));
    jobs_print(&[
        (
            "count --key site",
            "Site,West,\nYear,2021,\nsite,day,rain\nA,1,5\nB,2,6\n",
            "A\t1\nB\t1\n",
        ),
        ("count --key site --ragged", "Site,West\nsite,day,rain\nA,1\nB,2\n", "A\t1\nB\t1\n"),
        ("count --key site", "Site\nsite,day\nA,x\n", "A\t1\n"),
        (SUM, "Account:;12\nk;v\na;1\n", "a\t1\n"),
        (SUM, "# k, v\n# more\nk,v\na,1\n#b,2\n", "#b\t2\na\t1\n"),
        (SUM, "#k,v\na,1\n", "a\t1\n"),
        (SUM, "Report\n\nk,v\n", ""),
        ("count --key k", &long("# \"note\n"), "a\t1\n"),
        ("count --key 1", &long("A note\n"), "a\t1\n"),
        ("count --header --key 1", "sep=;\nk;v\na;x,y\n", "a\t1\n"),
        ("select y --format words", "# t x y\n# in mm\n1 10 100\n", "100\n"),
        ("select 1 --header", "# t,x\n1,2\n", "1\n"),
        ("count --columns w --key w", "ant\nW\nw\n", "W\t1\nant\t1\nw\t1\n"),
        ("count --columns x,n --key x", "x,1\ny,2\n", "x\t1\ny\t1\n"),
        ("count --key 1", "#fff,white\nred,red\n", "#fff\t1\nred\t1\n"),
        ("select 1 --format tsv", "#\t5\n##\t2\na\t1\n", "#\n##\na\n"),
    ]);
    jobs_refuse(&[
        (
            "count --key k",
            "a,1\nk,v\nb,2\n",
            "line 2 could be a header…line 1 above it may be data",
        ),
        (
            "count --key sales",
            "Sales,,\na,b,c\n1,2,3\n",
            "no column \"sales\"; the header has: a, b, c",
        ),
        ("count --key total", "a,1\nb,2\nTotal\n", "no column \"total\""),
        ("count --format words --key size", "file name size\na.txt 10\n", "header…more words"),
        ("count --columns a,b --key a", "k,v\nx,1\n", "disagrees with --columns…--no-header"),
    ]);
}

#[test]
fn skipped_titles_are_reported_once() {
    let dir = Workdir::new();
    dir.write("in", "# Note\n#a,1,2\nMarch,,\nk,v,w\na,1,2\n");
    for command in ["field-mapper --key k in", "tabmill count --key k -D fs.local.block.size=3 in"]
    {
        let outcome = dir.pipe(command, "");
        let note = "in: skipped 2 title row(s) above the header; the first: \"#a,1,2\"";
        assert_eq!((&*outcome.text(), outcome.stderr.matches(note).count()), ("a\t1\n", 1));
    }
}

#[test]
fn logs_that_list_their_fields() {
    let iis = "#Software: IIS\n#Fields: date k v\n2024-01-01 200 5\n#Date: 2024-01-02\n\
               #Fields: date k v\n2024-01-02 200 7\n";
    let zeek = "#separator \\x09\n#fields\tk\tv\n#types\tstring\tcount\n\"a b\t1\n#close\t2024\n";
    jobs_print(&[
        (SUM, iis, "200\t12\n"),
        (&format!("{SUM} --format words"), iis, "200\t12\n"),
        ("count", iis, "total\t2\n"),
        (SUM, "#Version: 1.0\n#Fields: k v\na b\t1\n", "a b\t1\n"),
        (SUM, "#Fields: v k\n1 \"a b\"\n", "a b\t1\n"),
        (SUM, "#Fields: v k\n1 a\n2 \"b\n", "\"b\t2\na\t1\n"),
        (SUM, zeek, "\"a b\t1\n"),
    ]);
    jobs_refuse(&[(
        SUM,
        "#Fields: k v\n1 2\n#Fields: v k\n3 4\n",
        "line 3: the log's fields change",
    )]);
}

#[test]
fn a_job_takes_an_evident_header_for_one() {
    jobs_print(&[
        ("count", "town,n\nOslo,1\nBern,NA\n", "total\t2\n"),
        ("count", "town,since\nOslo,2024-01-31\nBern,5 Jan 2024\n", "total\t2\n"),
        ("count", "land,2019,2020\nNO,1,2\n", "total\t1\n"),
        ("count --no-header", "town,n\nOslo,1\n", "total\t2\n"),
        ("count", "town,land\nOslo,NO\n", "total\t2\n"),
        ("count", "Oslo,n/a,1\nBern,5,2\n", "total\t2\n"),
        ("count", "Oslo,none,1\nBern,5,2\n", "total\t2\n"),
        ("count", "Oslo,None\nBern,5\n", "total\t2\n"),
        ("count", "word,a,b\nword,1,2\n", "total\t1\n"),
        ("select k", "# note\n{\"k\":1}\n", "1\n"),
        ("select 2020", "land,2020\nNO,2\n", "2\n"),
        ("count --key k", "{\"k\":\"a\"}\n{\"k\":\"a\"}\n", "a\t2\n"),
    ]);
    reads(&[("--select 2", "town,n\nOslo,1\n", "n\n1\n")]);
}

#[test]
fn a_job_asks_about_a_header_in_doubt() {
    let hosts = "localhost,GET\n10.0.0.1,GET\n10.0.0.2,PUT\n";
    let codes = format!("85123A\n{}84406B\n", "71053\n".repeat(30));
    let log = "job starts\nuser is in\nbob 17 ok\nann 18 ok\n";
    let units = format!("k,v\nname,kg\n{}", "a,1\n".repeat(20));
    let named_units = format!("k,v,w\nname,kg,m\n{}", "a,1,2\n".repeat(20));
    let years = "land,2010,2020\nNO,1,2\n";
    jobs_refuse(&[
        ("count --key k", &named_units, "\"name,kg,m\" looks like a second header…--header"),
        ("count", years, "\"land,2010,2020\" may be a header or data"),
        ("count", "land,2020-01,Feb 2020\nNO,1,2\n", "may be a header or data"),
        ("count", "k,v\n,kg\na,1\nb,2\n", "\",kg\" looks like a second header"),
        ("count", hosts, "\"localhost,GET\" may be a header or data…--header or --no-header"),
        ("count", &codes, "\"85123A\" may be a header or data"),
        ("count --format words", log, "\"user is in\" may be a header or data"),
        ("count", &units, "\"name,kg\" looks like a second header…--header"),
    ]);
    jobs_print(&[
        ("count --no-header", hosts, "total\t3\n"),
        ("count --header", hosts, "total\t2\n"),
        ("count --format words --no-header", log, "total\t4\n"),
        ("count --header", &units, "total\t21\n"),
        ("count --header --key k", &named_units, "a\t20\nname\t1\n"),
        ("count --header", years, "total\t1\n"),
        ("count", "Ann,1950,2020\nBob,1960,2021\n", "total\t2\n"),
        ("count --header --ragged", "Year,2020,\nk,v,note\na,1\nb,2\n", "total\t2\n"),
    ]);
}

#[test]
fn each_file_is_read_by_its_own_header() {
    let dir = Workdir::new();
    dir.write("a", "k,v\nx,1\n");
    dir.write("b", "v;new;k\n2;;x\n4;;x\n");
    dir.write("c", "{\"v\":8,\"k\":\"x\"}\n");
    dir.write("d", "k,w\nx,1\n");
    dir.write("e", ",,\n");
    let job = |inputs| format!("tabmill {SUM} -q -D fs.local.block.size=5 {inputs}");
    dir.prints(&[(&job("a b c"), "", "x\t15\n")]);
    dir.prints(&[("field-mapper --select v b e", "", "2\n4\n")]);
    dir.refuses(1, &[(&job("a d"), "", "d: no column \"v\"")]);
    jobs_print(&[
        (SUM, "\u{feff}k,v\na,1\n\u{feff}k,v\na,2\nk,v\n", "a\t3\n"),
        ("count", "k,v\na,1\n\u{feff}\"k\",\"v\"\n\"a\",2\nK, V,\n", "total\t2\n"),
        ("select 1 --header", "\"Größe\",\"a, b\"\nx,y\nGRÖßE,\"A, B\"\n", "x\n"),
        ("count --key k --format words", "k v\na 1\nK V\na 2\n", "a\t2\n"),
        ("select k --columns k,v", "a,k\n\"k\",\"v\"\nv,1\n", "a\nv\n"),
        ("count --key word", "word\nant\nword\n", "ant\t1\nword\t1\n"),
        ("count --key k --ragged", "k,v,w\na,1,2\nk,v\na,1\na,1,2\na,1,2\n", "a\t4\n"),
        ("count --header", "0,1\n0,1\n1,0\n", "total\t2\n"),
    ]);
    let moved = "line 3: the header comes again, but its columns have changed…one by one";
    jobs_refuse(&[
        (SUM, "k,v\na,1\nk,v,w\nb,2,3\n", "its columns have changed: \"k,v,w\""),
        (
            "count --key k --ragged",
            &format!("k,v\n{}k,w,v\nb,2,3\n", "a,1\n".repeat(1000)),
            "line 1002: the header comes again",
        ),
        ("count", "k,v\na,1\nv,k\n2,a\n", moved),
        ("count --key k --max-bad 9", "k,v,w\na,b,c\n\"K\",\"w\",\"v\"\na,c,b\n", moved),
        ("count --key k --format words", "k v\na b\nv k\nb a\n", moved),
    ]);
}

#[test]
fn a_last_row_that_is_a_total() {
    let table = "k,v\na,1\nb,2\nTotal,3\n,\n";
    let noted = "k,v\na,1\nb,2\nTotal,3\nSource: us\n";
    jobs_refuse(&[
        (&format!("{SUM} --footer 1"), noted, "line 4…looks like a total…--footer 2"),
        (SUM, "k,v\na,1\nTotal,1\nSource: us,\nNote:,\n", "looks like a total…--footer 3"),
        (SUM, table, "looks like a total…--footer 1…--footer 0"),
        (SUM, "k,v\na,1\nTotal*,1\n\"Source: us,\nin May\",\n", "\"Total*,1\"…--footer 3"),
        ("count --key k", "k,v\na,1\nTotal for May,1\nAverage,1\nSource,us\n", "--footer 3"),
        (SUM, ",k,v\n0,a,1\n1,Total V,1\n", "--footer 1"),
        (&format!("{SUM} --footer 1"), "k,v\na,1\n\"b\nc\",\n", "line 3…--footer count each line"),
        ("count --key 2", "a;b;c\nx;y;1\n;GRAND TOTAL:;1", "--footer 1"),
        (SUM, "k,v\na,1\n(1 row)\n", "line 3…--footer N"),
    ]);
    jobs_print(&[
        (&format!("{SUM} --footer 1"), table, "a\t1\nb\t2\n"),
        (&format!("{SUM} --footer 2"), table, "a\t1\n"),
        (&format!("{SUM} --footer 2"), noted, "a\t1\nb\t2\n"),
        (&format!("{SUM} --footer 9"), table, ""),
        (&format!("{SUM} --footer 0"), table, "Total\t3\na\t1\nb\t2\n"),
        (SUM, "k,v\nTotal,3\na,1\nTotal Recall,2\n", "Total\t3\nTotal Recall\t2\na\t1\n"),
        ("select 2 --format tsv", "total\t5\n", "5\n"),
    ]);
    let long = format!("k,v\n{}Total,1\n", "a,1\n".repeat(100_000));
    rejects(&[("--key k", &long, "line 100002…--footer 1")]);
    reads(&[("--key k --footer 50001", &long, "a\t50000\n")]);
    let split = "mapreduce_task_ismap=true mapreduce_map_input_start=9 field-mapper --footer 1";
    refuses(1, &[(split, "a,1\n", "--footer…split.minsize")]);
}

#[test]
fn delimiters() {
    jobs_print(&[
        ("count --key 1", "a|1\na|2\n", "a\t2\n"),
        ("count --key 1", "a\tx, y\na\tz\n", "a\t2\n"),
        ("select 2", "a\t1\t\"w,1\nx,2\ny,3\nz,4\"\n", "1\n"),
        ("count --key 2", "1,\"a;b\"\n2,\"a;b\"\n", "a;b\t2\n"),
        ("select 2 --decimal-comma", "a;1,5\nb;2,5\n", "1,5\n2,5\n"),
        ("count --key town", "id, town\n1, \"Oslo\"\n2,  Oslo\n", "Oslo\t2\n"),
        ("select 2,3", "1, a, x\n2, b,\"y\"\n", "a\tx\nb\ty\n"),
        ("select 1 --decimal-comma", "1,5\n2,5\n", "1,5\n2,5\n"),
        ("select 2", "1,a\n2, b\n", "a\n b\n"),
        (SUM, "k,v\na,1,\na,2,\n", "a\t3\n"),
        (SUM, "k,v\na,1\na,2,\n", "a\t3\n"),
        (SUM, "k,v,\na,1\na,2,\n", "a\t3\n"),
        (SUM, "k,v\r\na,1\r\n\x1a", "a\t1\n"),
        (SUM, "k,v\r\na,1\x1a", "a\t1\n"),
        (&format!("{SUM} --ragged"), "k,v,note\na,1\na,2,x,y\na\n", "a\t3\n"),
        ("select 3 --ragged --format words", "a b\nc d e\n", "\ne\n"),
        ("count --key k --comment '#'", "k,v\na,1\n# a,\"b\na,2\n", "a\t2\n"),
        ("count --key k --comment %", "% x\n{\"k\":1}\n% y\n", "1\t1\n"),
    ]);
    jobs_refuse(&[
        ("stats --value 1 --thousands ,", "1,200\n3,400.5\n", "mark thousands…--format tsv"),
        ("count --key 2", "a;1,5\nb;2,5\n", "',' and also at ';'…--delimiter"),
        ("count --key 1", "a,1,x;y\nb,2,x;z\nc,Jr,3,y;z\n", "',' and also at ';'…--delimiter"),
        ("count --columns k,v --key k", "a;1\na;1\nd,e\nd,e\n", "line 3…\"d,e\""),
        (SUM, "k,v,note\na,1\na,2,x\n", "line 2…2 field(s) but the table has 3…--ragged"),
        // The comma in a name has moved the fields, and left an empty one at the end.
        (SUM, "k,v,note\na,1,\nb, Jr,2,\n", "line 3…4 field(s)"),
        ("count --key name", "name\nDoe, J\n", "line 2…--format tsv"),
        (SUM, "k,v\na,1\n# note\n", "line 3…--comment '#'"),
    ]);
}

#[test]
fn quotes() {
    let spark = "k,v\n\"say \\\"hi\\\", \\\\\",1\nC:\\temp,2\n";
    jobs_print(&[
        (r"select k --escape '\'", spark, "say \"hi\", \\\\\nC:\\\\temp\n"),
        (r"select 1,2 --format tsv --escape '\'", "a\\\nb\\\tc\t\\N\n", "a\\nb\\tc\t\\N\n"),
        ("count --key k", "k,v\r\n\"a\r\nb\",1\r\n\"a\nb\",1\r\n\"a\rb\" ,1\r\n", "a\\nb\t3\n"),
        ("select k --max-bad 1", "k,v\na,\"x\nb,y\nc,\"z\"\n", "b\nc\n"),
    ]);
    jobs_refuse(&[
        ("select k", spark, r"line 2: text follows a closing quote…--escape '\'"),
        ("count --key k", "k,v\na,\"x\nb,y\nc,\"z\nd,w\n", "line 2: text follows a closing quote"),
    ]);
}

#[test]
fn a_missing_name_is_explained_by_its_cause() {
    rejects(&[
        (
            "--key orgin",
            "carrier,origin\nAA,JFK\n",
            "no column \"orgin\"; did you mean \"origin\"?",
        ),
        ("--key n,town", "Sales\nn;city\n1;Oslo\n", "no column \"town\"; the header has: n, city"),
        ("--key town", "Oslo,1\nBern,2\n", "data, not a header…--columns"),
        ("--key status", "GET /a 200\nGET /b 404\n", "--format words…--pattern"),
        ("--key k --delimiter ';'", "k,v,w\na,1,2\n", "no ';' between its fields"),
        ("--key k --format tsv", "k,v\na,1\n", "between its fields…--delimiter"),
        ("--key k", "// note\n{\"k\":1}\n", "add --comment /"),
        ("--key 2", "GET /a 200\n", "no column 2…--format words"),
    ]);
    let latin1: &[u8] = b"Gr\xf6\xdfe,n\n1,2\n";
    Workdir::new().refuses(1, &[("field-mapper --key Größe", latin1, "not UTF-8…--encoding")]);
    refuses(2, &[("field-mapper --columns origin --key orgin", "a\n", "did you mean \"origin\"?")]);
}

#[test]
fn header_never_drops_a_row_of_a_partition_unnoticed() {
    rejects(&[("--header --key 1", "Oslo,1\nBern,2\n", "looks like data…--columns")]);
    for (options, rows) in [("", "Oslo,NO\nBern,CH\n"), ("--pattern '(.*),'", "Oslo,NO\nBern,CH\n")]
    {
        let outcome =
            Workdir::new().pipe(&format!("field-mapper --header --select 1 {options}"), rows);
        assert_eq!(outcome.text(), "Bern\n");
        assert_eq!(outcome.stderr, "stdin: --header dropped the first row, \"Oslo,NO\"\n");
    }
    reads(&[("--header --select 1", "town,n\nBern,2\n", "Bern\n")]);
}

#[test]
fn long_first_rows_and_wide_headers() {
    let dir = Workdir::new();
    dir.write("long", format!("a,\"{}\",1\nb,y,2\n", "x\n".repeat(1_200_000)));
    let names: Vec<_> = (0..99_000).map(|column| format!("name{column}")).collect();
    let values: Vec<_> = (0..99_000).map(|column| column.to_string()).collect();
    dir.write("wide", format!("{}\n{}\n", names.join(","), values.join(",")));
    let some = format!("field-mapper --select {} wide", names[90_000..].join(","));
    dir.prints(&[
        ("tabmill select 3 -q -D fs.local.block.size=500000 long", "", "1\n2\n"),
        ("tabmill select NAME98999 -q -D fs.local.block.size=500000 wide", "", "98999\n"),
        (&some, "", &(values[90_000..].join("\t") + "\n")),
    ]);
}

#[test]
fn files_without_a_header_may_be_joined_with_their_marks() {
    let joined = "\u{feff}a,1\nb,2\n\u{feff}a,3\n\u{feff}\"b\",4\n";
    jobs_print(&[("stats --key 1 --value 2 --stats sum", joined, "a\t4\nb\t6\n")]);
}
