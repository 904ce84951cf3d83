//! What fields mean: conditions, numbers, bytes that are not UTF-8, and bad records.

use crate::rows::{reads, rejects, with_mapper};
use crate::support::Workdir;
use crate::{prints, refuses};

#[test]
fn conditions() {
    let table =
        "id,the city,n\n1,Oslo,9\n2,New York,10\n3, Oslo ,1e1\n4,NA,NA\n5,,-1\n6,a or b=c,\n";
    for (conditions, ids) in [
        ("'the city = Oslo'", "1 3"),
        ("'2==New York' --header", "2"),
        (r#""the city = 'New York'""#, "2"),
        (r#"'"the city" = "a or b=c"'"#, "6"),
        ("'the city != Oslo'", "2 4 6"),
        ("'the city = NA'", "4"),
        ("'the city ='", "5"),
        ("'n = 10'", "2 3"),
        (r#""n = '10'""#, "2"),
        ("'n != 10'", "1 5"),
        ("'n = NA'", "4"),
        ("'the city != Oslo' --null NA", "2 6"),
        ("'n < 10'", "1 5"),
        ("'n<=-1'", "5"),
        ("'n > 9'", "2 3"),
        ("'n >= 9' --where 'the city ~ ^O'", "1"),
        ("'the city ~ ^N'", "2 4"),
        ("'the city !~ (?i)oslo'", "2 4 6"),
        ("'n > 0' --null 9", "2 3"),
    ] {
        let expected = ids.replace(' ', "\n") + "\n";
        reads(&[(&format!("--select id --where {conditions}"), table, &expected)]);
    }
    reads(&[
        ("--select k --where 'v > 1,5' --decimal-comma", "k;v\na;1,25\nb;1,75\n", "b\n"),
        (r#"--select n --where "name = 'O''Neil'""#, "name,n\nO'Neil,1\nNeil,2\n", "1\n"),
        (r#"--select n --where '"age>=18" = 1'"#, "age>=18,n\n0,1\n1,2\n", "2\n"),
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
        (r#"--where "n = 'O'Neil'""#, "", "double each quote"),
        (r#"--where "n = 'a','b'""#, "", "several values"),
        ("--where 'day > 2024-01-01'", "", "compares numbers"),
        ("--where 'a != B'", "a,b\n1,1\n", "\"B\" is a column…--where \"a != 'B'\""),
        ("--pattern '(?<a>.)(?<b>.)' --where a=b", "", "\"b\" is a column"),
        ("--where 'n ~ ('", "", "unclosed group"),
    ];
    with_mapper(&faulty, |cases| refuses(2, cases));
}

#[test]
fn equality_is_by_value_except_for_codes() {
    let codes = "c\n7\n7.00\n007\n+7\nseven\n";
    reads(&[
        ("--select c --where 'c = 7'", codes, "7\n7.00\n+7\n"),
        ("--select c --where 'c != 7.0'", codes, "007\nseven\n"),
        ("--select c --where 'c = 007'", codes, "007\n"),
        ("--select c --where 'c = \"7.00\"'", codes, "7.00\n"),
        ("--select c --where 'c = -1' --null -1", "c\n-1\n1\n", "-1\n"),
        ("--select y --where 'y = 2020'", "y,2020\n2020,1\n", "2020\n"),
        ("--select a --where \"a = 'b'\"", "a,b\nb,c\nc,c\n", "b\n"),
    ]);
}

#[test]
fn a_count_of_no_rows_is_zero() {
    prints(&[
        ("field-mapper --where 'k = z' | count-reducer", "k\na\n", "total\t0\n"),
        ("field-mapper | count-reducer", "", "total\t0\n"),
        ("field-mapper --key k --where 'k = z' | count-reducer", "k\na\n", ""),
    ]);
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
            ("stats-mapper --value v --decimal-comma", "k;v\na;1.5\n", "holds no point"),
            ("stats-mapper --value 1", "v\n1\n", "line 1…--header"),
            ("stats-reducer", "k\tv\n", "if it means missing add --null\n"),
        ],
    );
}

#[test]
fn thousands_are_marked_only_where_they_belong() {
    let sum = |options: &str| {
        format!("stats-mapper --format tsv --value 1 --stats sum {options} | stats-reducer")
    };
    prints(&[
        (&sum("--thousands ,"), "1,200.50\n-1,000,000\n7\n1234\n", "total\t-997558.5\n"),
        (&sum("--thousands ,"), "12,34,567\n", "total\t1234567\n"),
        (&sum("--thousands ."), "1.200,5\n1.000\n", "total\t2200.5\n"),
        (
            &sum("--thousands ' ' --decimal-comma"),
            "1 000,5\n1\u{a0}000\n1\u{202f}000\n",
            "total\t3000.5\n",
        ),
        (&sum("--thousands ’"), "1’000\n", "total\t1000\n"),
    ]);
    let mapper = "stats-mapper --format tsv --value 1";
    for misplaced in ["1,5", "1,2345", "0,123", "1234,567", ",123", "1,,234", "1.5,000"] {
        refuses(1, &[(&format!("{mapper} --thousands ,"), misplaced, "is not a number")]);
    }
    refuses(
        1,
        &[
            (mapper, "1,200.50", "if it is 1200.5 add --thousands \",\""),
            (mapper, "1,200", "if it is 1.2 add --decimal-comma; if it is 1200 add --thousands"),
            (mapper, "1 200,5", "if it is 1200.5 add --decimal-comma --thousands \" \""),
        ],
    );
    refuses(2, &[(&format!("{mapper} --thousands , --decimal-comma"), "1", "cannot be both")]);
    refuses(
        2,
        &[
            ("stats-reducer --thousands , --decimal-comma", "a\t1,200\n", "cannot be both"),
            ("stats-reducer --thousands , --list", "a\t1,200\n", "cuts at every comma"),
            ("stats-reducer --thousands . --list", "a\t1,5\n", "cuts at every comma"),
            ("stats-reducer --thousands -", "a\t1-200\n", "takes a mark"),
        ],
    );
}

#[test]
fn stray_bytes_never_change_an_answer() {
    let dir = Workdir::new();
    let right: [(&str, &[u8], &[u8]); 7] = [
        (r"field-mapper --pattern 'w=(\S+)' --select 1", b"w=th\xe9\nw=th\n", b"th\xe9\nth\n"),
        (
            r"field-mapper --pattern '^(\w+) .* (\d+)' --select 1,2",
            b"GET \xff\xfe 20\n",
            b"GET\t20\n",
        ),
        (
            "field-mapper --select 1 --where '1 = Genève'",
            b"Z\xfcrich\nGen\xc3\xa8ve\n",
            b"Gen\xc3\xa8ve\n",
        ),
        ("field-mapper --select 1 --where '1 !~ x'", b"\xe9\n", b"\xe9\n"),
        ("regex-mapper '[a-z]+' --ignore-case", b"ab\xe9ab\n", b"ab\t2\n"),
        (r"regex-mapper '<.>' | sort", b"<a>\r\n<\xe9> <a>\r\n<a>", b"<a>\t3\n<\xe9>\t1\n"),
        (r"regex-mapper '\d+'", b"1\xe91\n", b"1\t2\n"),
    ];
    dir.prints(&right);
    let open: [(&str, &[u8], &str); 7] = [
        ("field-mapper --where '1 = Genève'", b"x\nGen\xe8ve\n", "line 2…--encoding"),
        ("field-mapper --where '1 != Genève'", b"Gen\xe8ve\n", "--encoding"),
        ("field-mapper --where '1 ~ è'", b"Gen\xe8ve\n", "--encoding"),
        (r"field-mapper --pattern 'w=(\w+)' --key 1", b"w=th\xe9\n", "line 1…--encoding"),
        (r"regex-mapper '\w+'", b"tea\nth\xe9\n", "--encoding"),
        (r"regex-mapper '\bth\b'", b"th\xe9\n", "--encoding"),
        ("regex-mapper чай", b"\xf7\xe0\xe9\n", "--encoding"),
    ];
    dir.refuses(1, &open);
}

#[test]
fn bad_records_are_skipped_whole_and_only_as_allowed() {
    let dir = Workdir::new();
    let table = "k,x,y\na,1,2\nb,1,oops\na,5\na,3,oops\na,10,20\na,0,0\n";
    let mapper = "stats-mapper --key k --value x,y --stats sum --max-bad";
    let outcome = dir.pipe(&format!("{mapper} 3 | stats-reducer"), table);
    assert_eq!(outcome.text(), "a\t11\t22\n");
    assert!(outcome.stderr.starts_with("skipped 3 bad record(s); the first: stdin, line 3"));
    dir.refuses(1, &[(&format!("{mapper} 2"), table, "line 5…more bad records than --max-bad 2")]);

    let mostly_bad = "k,x,y\na,1,2\nb,?,?\nc,?,?\n";
    dir.refuses(1, &[(&format!("{mapper} 9"), mostly_bad, "2 of the 3 records…skipped…line 3")]);
    // A row that a condition drops is no bad record.
    let filtered = dir.pipe("field-mapper --where '1 > 5' --max-bad 1", "1\n2\nx\n");
    assert_eq!(filtered.text(), "total\t0\n");

    let far = format!("{}x\n", "a,b\r\n".repeat(100_000));
    dir.refuses(1, &[("cat >in.csv; field-mapper in.csv", far, "in.csv, line 100001")]);
}

#[test]
fn a_key_with_many_values_loses_none_and_names_a_bad_one() {
    let value = |row: usize| match row % 1000 {
        3 => "NA".to_owned(),
        500 => "1e1".to_owned(),
        700 => "999999999999999999".to_owned(),
        _ => ["2", "0.25", "-1.5"][row % 3].to_owned(),
    };
    let mut lines: Vec<_> = (0..30_000).map(|row| format!("k\t{}\r\n", value(row))).collect();
    let dir = Workdir::new();
    assert_eq!(
        dir.pipe("stats-reducer --stats count,missing,sum,min,max", lines.concat()).text(),
        "k\t29970\t30\t30000000000000007747.5\t-1.5\t999999999999999999\n"
    );
    lines[20_100] = "k\tten\r\n".to_owned();
    dir.pipe("stats-reducer", lines.concat()).fails(1, &["line 20101", "ten"]);
}
