//! The row options, which `field-mapper` and `stats-mapper` share.

use crate::support::Workdir;
use crate::{prints, refuses};

/// Each is `field-mapper` with some options.
fn with_mapper<'a>(cases: &[(&str, &'a str, &'a str)], check: impl Fn(&[(&str, &str, &str)])) {
    let commands: Vec<_> = cases.iter().map(|case| format!("field-mapper {}", case.0)).collect();
    let cases = commands.iter().zip(cases).map(|(command, case)| (&**command, case.1, case.2));
    check(&cases.collect::<Vec<_>>());
}

fn reads(cases: &[(&str, &str, &str)]) {
    with_mapper(cases, prints);
}

fn rejects(cases: &[(&str, &str, &str)]) {
    with_mapper(cases, |cases| refuses(1, cases));
}

#[test]
fn csv() {
    reads(&[
        ("--select 1,2,3", "\"a,b\",\"c\"\"d\",\"\"\n", "a,b\tc\"d\t\n"),
        ("--select 1,2", "5\" nail,x\n\"a\"b,y\"\n", "5\" nail\tx\nab\ty\"\n"),
        ("--select 2", "\n\r\na,b\n\n  \nc, d\n\n", "b\n d\n"),
        ("--key 1", ",,\na,,\n,,\n", "a\t1\n"),
        ("--key 1", ",,\n", ""),
        ("--columns a,b,c --key a", ",,\n", ""),
        ("--key a", ",,\n", ""),
        ("--key 1 | sort", "NA,1\n,1\n-,1\n", "\t1\n-\t1\nNA\t1\n"),
        ("--delimiter ';' --select 2", "a;\"b;c\"\n", "b;c\n"),
        (r"--delimiter '\t' --select 2", "a\t\"b\"\n", "b\n"),
        (r"--delimiter '\x01' --select 2", "a\x01b,c\n", "b,c\n"),
        ("--delimiter , --select 1", "a;b\n", "a;b\n"),
    ]);
    rejects(&[
        ("--key 1", "a,b\n\"c\nd\",e\nf\n", "stdin, line 4…1 field(s)…\"f\"…--max-bad"),
        ("--key 1", "a,b\nc,d,e\n", "line 2…3 field(s) but the first has 2"),
        ("--key 3", "a,b\n", "no column 3"),
        ("--key 1", &"a,".repeat(100_000), "100,000 columns"),
        ("--key 1", "a\tb\n", "TABs…--delimiter"),
        ("--key 1", "a;b\n", "semicolons…--delimiter"),
        ("--key 1 --decimal-comma", "a;1,5\n", "semicolons…--delimiter"),
        ("--key 1 --max-bad 9", "a,b\nc,\"d\ne,f\n", "line 2…inside the quotes…split.minsize"),
    ]);
}

#[test]
fn tsv_and_words() {
    reads(&[
        ("--format tsv --select 3,1", "\"a\t\tb,c\n", "b,c\t\"a\n"),
        ("--format words --select 2", "  a \t b\n\nc d e\n", "b\nd\n"),
        ("--format words --select pid", "Processes\nUSER  PID\nroot  1\n", "1\n"),
    ]);
    rejects(&[
        ("--format tsv --key 1", "a\tb\nc\n", "line 2…1 field(s)"),
        ("--format words --key 2", "a b\nc\n", "line 2…no column 2"),
    ]);
}

#[test]
fn a_header_is_found_by_the_names_asked_for() {
    let titled = |lines: usize| format!("{}city,n\nOslo,1\n", "title\n".repeat(lines));
    for table in [
        "city,n\nOslo,1\n",
        "n;city\n1;Oslo\n",
        "\u{feff}\" City \"\tN\r\nOslo\t1\r\n",
        "x|city|n\na,b|Oslo|1\n",
        "sep=;\ncity;n\nOslo;1\n",
        "Cities, by size\n\n,city,n\n0,Oslo,1\n",
        &titled(19),
    ] {
        reads(&[("--select city,n", table, "Oslo\t1\n")]);
    }
    reads(&[
        ("--select 2", "a,b\n1,2\n", "b\n2\n"),
        ("--select 2 --header", "a,b\n1,2\n", "2\n"),
        ("--select 2,a", "a,b\n1,2\n", "2\t1\n"),
        ("--select A", "a,A\n1,2\n", "2\n"),
        ("--select '\"x, y\"'", "\"x, y\",z\n1,2\n", "1\n"),
        ("--select land,2020", "land,2019,2020\nNO,1,2\n", "NO\t2\n"),
    ]);
    rejects(&[
        ("--key city", &titled(20), "first 20 rows…\"city\""),
        ("--key town", "city,n\nOslo,1\n", "\"town\"…city, n…--columns"),
        ("--key a", "a,b,a\n1,2,3\n", "columns 1 and 3"),
        ("--key 1 --header", "Sales,,\na,b,c\n1,2,3\n", "\"Sales\", like a title…by name"),
    ]);
    let files = r"printf 'a,b\n1,2\n' >x; printf 'b;c;a\n4;;3\n' >y; field-mapper --select a,b x y";
    prints(&[(files, "", "1\t2\n3\t4\n")]);
}

#[test]
fn columns_can_be_given() {
    reads(&[
        ("--columns k,v --select v", "a,1\nb,2\n", "1\n2\n"),
        ("--columns k,v --select v", "title\nK,V\na,1\n", "1\n"),
        ("--columns k,v --select v", "a;1,5\nb;2\n", "1,5\n2\n"),
        ("--columns k,v --select v --format words", "a 1\n", "1\n"),
    ]);
    rejects(&[
        ("--columns k,v --key k", "v,k\n1,a\n", "\"v,k\" disagrees with --columns"),
        ("--columns k,v --key k --header", "x,y\n1,a\n", "disagrees with --columns"),
        ("--columns k,v --key k", "a,1,2\n", "line 1…3 field(s)"),
        ("--columns k,v --key k", "a;1,5\n", "',' and also at ';'…--delimiter"),
    ]);
}

#[test]
fn json_lines() {
    let nested = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    reads(&[
        ("--format jsonl --select u.id,n", r#" {"n": 1.50, "u": {"id": "x"}} "#, "x\t1.50\n"),
        ("--format jsonl --select a,b,c.d", "{\"a\":null,\"c\":1}\n\n", "\\N\t\\N\t\\N\n"),
        (
            "--format jsonl --select a.0,a.1.b,a",
            r#"{"a":[7,{"b":true}]}"#,
            "7\ttrue\t[7,{\"b\":true}]\n",
        ),
        ("--format jsonl --select a", r#"{"\u0061":"\"\/\u00e9\ud83d\ude00"}"#, "\"/é😀\n"),
        ("--format jsonl --select a", r#"{"a":1,"b":{"a":2},"a":3}"#, "3\n"),
        ("--format jsonl --select a.b", r#"{"a.b":1}"#, "1\n"),
        ("--format jsonl", &nested(128), "total\t1\n"),
    ]);
    for broken in [r#"{"a":1"#, r#"{"a":1} x"#, r#"{"a":1,"b":01}"#, r#"{"a":1,}"#, "{'a':1}"] {
        rejects(&[("--format jsonl --key a", &format!("{{}}\n{broken}\n"), "line 2: broken JSON")]);
    }
    rejects(&[
        ("--format jsonl", &nested(129), "line 1…limit of 128…--max-bad"),
        ("--format jsonl --key a", r#"{"a":"\ud83d"}"#, "half a surrogate pair"),
    ]);
}

#[test]
fn patterns() {
    reads(&[
        (r"--pattern '(?<k>\w+)=(\d+)' --select 2,k,0", "# a=1 b=2\n\n", "1\ta\ta=1\n"),
        ("--pattern '^(..)(...)' --select 2,1", "é1 23x\r\n", " 23\té1\n"),
        ("--pattern '(a)|(b)' --select 1,2", "a\nb\n", "a\t\\N\n\\N\tb\n"),
        ("--pattern '([0-9])' --select 1 --header", "title\n1\n", "1\n"),
    ]);
    rejects(&[("--pattern '([0-9])' --key 1", "1\nx\n", "line 2…--pattern: \"x\"…--max-bad")]);
}

#[test]
fn conditions() {
    let table =
        "id,the city,n\n1,Oslo,9\n2,New York,10\n3, Oslo ,1e1\n4,NA,NA\n5,,-1\n6,a or b=c,\n";
    for (conditions, ids) in [
        ("'the city = Oslo'", "1 3"),
        ("'2==New York' --header", "2"),
        (r#""the city = 'New York'""#, "2"),
        (r#"'"the city" = "a or b=c"'"#, "6"),
        ("'the city != Oslo'", "2 6"),
        ("'the city = NA'", "4"),
        ("'the city ='", "5"),
        ("'n = 10'", "2"),
        ("'n < 10'", "1 5"),
        ("'n<=-1'", "5"),
        ("'n > 9'", "2 3"),
        ("'n >= 9' --where 'the city ~ ^O'", "1"),
        ("'the city ~ ^N'", "2"),
        ("'the city !~ (?i)oslo'", "2 6"),
        ("'n > 0' --null 9", "2 3"),
    ] {
        let expected = ids.replace(' ', "\n") + "\n";
        reads(&[(&format!("--select id --where {conditions}"), table, &expected)]);
    }
    reads(&[
        ("--select k --where 'v > 1,5' --decimal-comma", "k;v\na;1,25\nb;1,75\n", "b\n"),
        ("--where '2 > 0' --where '1 = a'", "a,1\nb,x\n", "total\t1\n"),
        ("--format jsonl --where 'a.b = true'", "{\"a\":{\"b\":true}}\n{}\n", "total\t1\n"),
    ]);
    rejects(&[("--where '2 > 0'", "a,1\nb,x\n", "line 2…\"x\" is not a number")]);
    let faulty = [
        ("--where n", "", "expected a column"),
        ("--where 'n <> 1'", "", "the operators are"),
        ("--where 'n => 1'", "", "the operators are"),
        ("--where 'n =~ 1'", "", "the operators are"),
        ("--where 'n = 1 AND m = 2'", "", "its own --where"),
        ("--where 'day > 2024-01-01'", "", "compares numbers"),
        ("--where 'n ~ ('", "", "unclosed group"),
    ];
    with_mapper(&faulty, |cases| refuses(2, cases));
}

#[test]
fn lookups() {
    let dir = Workdir::new();
    dir.write("names", "name;id;size\r\n\"A\tir\";a;1\r\nBee;b;2\r\n;;\r\n");
    dir.write("codes", "code,name\na ,Air\n");
    dir.write("twice", "id,name\na,x\na,y\n");
    dir.write("empty", "");
    let (table, clash) = ("id,n\nb,1\nc,2\na,3\n", "id,name\nb,own\n");
    let joined = [
        (
            "--lookup names --on id --select id,name,n",
            table,
            "b\tBee\t1\nc\t\\N\t2\na\tA\\tir\t3\n",
        ),
        ("--lookup names --on id --select n --where 'size > 1'", table, "1\n"),
        (r"--lookup names --on id --select id --where 'name = \N'", table, "c\n"),
        ("--lookup names --on id --select lookup.name,2", clash, "Bee\town\n"),
        ("--lookup codes --on 2 --select name", "1,a\n2, a\n3,A\n", "Air\nAir\n\\N\n"),
        ("--lookup codes --on u.id --format jsonl --key name", r#"{"u":{"id":"a"}}"#, "Air\t1\n"),
    ];
    with_mapper(&joined, |cases| dir.prints(cases));
    let faulty = [
        ("--lookup twice --on id --key name --max-bad 9", table, "twice, line 3…\"a\"…twice"),
        ("--lookup empty --on id", table, "empty…needs a header"),
        ("--lookup absent --on id", table, "absent…-files"),
    ];
    with_mapper(&faulty, |cases| dir.refuses(1, cases));
    let large: String = (0..7000).map(|n| format!("{n},{}\n", "x".repeat(4000))).collect();
    dir.write("large", format!("id,name\n{large}"));
    let refusal = dir.pipe("field-mapper --lookup large --on id --key name", table);
    refusal.fails(1, &["large, line", "limit of 24 MiB"]);
    assert!(!refusal.stderr.contains("--max-bad"), "{}", refusal.stderr);
    dir.refuses(2, &[("field-mapper --lookup names --on id --key name", clash, "lookup.name")]);
}

#[test]
fn spellings_of_numbers() {
    let sum = |options: &str| {
        format!("stats-mapper --value v --stats sum,missing {options} | stats-reducer")
    };
    prints(&[
        (&sum("--null +9999 --null -1"), "v\n+9999\n9999\n-1\nNA\n", "total\t9999\t3\n"),
        (&sum("--decimal-comma"), "k;v\na;1,5\nb;-0,25\n", "total\t1.25\t0\n"),
    ]);
    refuses(
        1,
        &[
            ("stats-mapper --value v", "k;v\na;1,5\n", "line 2…\"1,5\"…--decimal-comma"),
            ("stats-mapper --value v --decimal-comma", "k;v\na;1.500\n", "holds no point"),
            ("stats-mapper --value 1", "v\n1\n", "line 1…--header"),
        ],
    );
}

#[test]
fn bad_records_are_skipped_whole_and_only_as_allowed() {
    let dir = Workdir::new();
    let table = "k,x,y\na,1,2\nb,1,oops\na,5\na,3,oops\na,10,20\n";
    let mapper = "stats-mapper --key k --value x,y --stats sum --max-bad";
    let outcome = dir.pipe(&format!("{mapper} 3 | stats-reducer"), table);
    assert_eq!(outcome.text(), "a\t11\t22\n");
    assert!(outcome.stderr.starts_with("skipped 3 bad record(s); the first: stdin, line 3"));
    dir.refuses(1, &[(&format!("{mapper} 2"), table, "line 5…more bad records than --max-bad 2")]);

    let far = format!("{}x\n", "a,b\r\n".repeat(100_000));
    dir.refuses(1, &[("cat >in.csv; field-mapper in.csv", far, "in.csv, line 100001")]);
}
