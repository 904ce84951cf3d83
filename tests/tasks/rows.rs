//! The row options, which `field-mapper` and `stats-mapper` share.

use crate::{prints, refuses};

/// Each is `field-mapper` with some options.
pub fn with_mapper<'a>(cases: &[(&str, &'a str, &'a str)], check: impl Fn(&[(&str, &str, &str)])) {
    let commands: Vec<_> = cases.iter().map(|case| format!("field-mapper {}", case.0)).collect();
    let cases = commands.iter().zip(cases).map(|(command, case)| (&**command, case.1, case.2));
    check(&cases.collect::<Vec<_>>());
}

pub fn reads(cases: &[(&str, &str, &str)]) {
    with_mapper(cases, prints);
}

pub fn rejects(cases: &[(&str, &str, &str)]) {
    with_mapper(cases, |cases| refuses(1, cases));
}

#[test]
fn csv() {
    reads(&[
        ("--select 1,2,3", "\"a,b\",\"c\"\"d\",\"\"\n", "a,b\tc\"d\t\n"),
        ("--select 1,2", "5\" nail,x\n\"a\",y\"\n", "5\" nail\tx\na\ty\"\n"),
        ("--select 2", "\n\r\na,b\n\n  \nc, d\n\n", "b\n d\n"),
        ("--key 1", ",,\na,,\n,,\n", "a\t1\n"),
        ("--key 1", ",,\n", ""),
        ("--columns a,b,c --key a", ",,\n", ""),
        ("--key a", ",,\n", ""),
        ("--key 1 | sort", "NA,1\n,1\n-,1\n", "\t1\n-\t1\nNA\t1\n"),
        ("--delimiter ';' --select 2", "a;\"b;c\"\n", "b;c\n"),
        (r"--delimiter '\t' --select 2", "a\t\"b\"\n", "b\n"),
        (r"--delimiter '\x01' --select 2", "a\x01b,c\n", "b,c\n"),
        (r"--delimiter '\x1a' --select 2,1", "a\x1ab\nc\x1a\n", "b\ta\n\tc\n"),
        ("--delimiter , --select 1", "a;b\n", "a;b\n"),
    ]);
    rejects(&[
        ("--key 1", "a,b\n\"c\nd\",e\nf\n", "stdin, line 4…1 field(s)…\"f\"…--max-bad"),
        ("--key 1", "a,b\nc,d,e\n", "line 2…3 field(s) but the table has 2"),
        ("--key 3", "a,b\n", "no column 3"),
        ("--key 1", &"a,".repeat(100_000), "100,000 columns"),
        ("--key 1 --max-bad 9", "a,b\nc,\"d\ne,f\n", "line 2…inside the quotes…split.minsize"),
    ]);
}

#[test]
fn bad_quotes_are_named_however_many_rows_have_them() {
    let escaped = "name;n\n\"a\\\"b\";1\n\"c\\\"d\";2\n";
    rejects(&[
        ("--select 2", "\"a\"b,1\n", "line 1…closing quote"),
        ("--select 1", escaped, "line 2…closing quote…--escape"),
        ("--select 2", escaped, "line 2…closing quote…--escape"),
        ("--select n", "\"a\"b,n\nx,1\n", "closing quote…--format tsv"),
    ]);
    reads(&[
        (r"--select 2 --escape '\'", escaped, "n\n1\n2\n"),
        ("--select 2 --header /dev/stdin", "\"a\"b,n\nx,1\n", "1\n"),
        ("--select n --format tsv --delimiter ,", "\"a\"b,n\nx,1\n", "1\n"),
    ]);
    for job in ["select 2 in", "query \"select * from 'in'\""] {
        refuses(1, &[(&format!("cat >in; tabmill {job}"), "\"a\"b,1\n", "line 1…closing quote")]);
    }
}

#[test]
fn tsv_and_words() {
    reads(&[
        ("--format tsv --select 3,1", "\"a\t\tb,c\n", "b,c\t\"a\n"),
        ("--format words --select 2", "  a \t b\n\nc d e\n", "b\nd\n"),
        ("--format words --select pid", "USER  PID\nroot  1\n", "1\n"),
    ]);
    rejects(&[
        ("--format tsv --key 1", "a\tb\nc\n", "line 2…1 field(s)"),
        ("--format words --key 2", "a b\nc\n", "line 2…no column 2"),
    ]);
}

#[test]
fn a_header_is_found_by_the_names_asked_for() {
    for table in [
        "city,n\nOslo,1\n",
        "n;city\n1;Oslo\n",
        "\u{feff}\" City \"\tN\r\nOslo\t1\r\n",
        "x|city|n\na,b|Oslo|1\n",
        "sep=;\ncity;n\nOslo;1\n",
        ",city,n\n0,Oslo,1\n",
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
    rejects(&[("--key a", "a,b,a\n1,2,3\n", "columns 1 and 3")]);
    let files = r"printf 'a,b\n1,2\n' >x; printf 'b;c;a\n4;;3\n' >y; field-mapper --select a,b x y";
    prints(&[(files, "", "1\t2\n3\t4\n")]);
}

#[test]
fn columns_can_be_given() {
    reads(&[
        ("--columns k,v --select v", "a,1\nb,2\n", "1\n2\n"),
        ("--columns k,v --select v", "K,V\na,1\n", "1\n"),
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
fn patterns() {
    reads(&[
        (r"--pattern '(?<k>\w+)=(\d+)' --select 2,k,0", "# a=1 b=2\n\n", "1\ta\ta=1\n"),
        ("--pattern '^(..)(...)' --select 2,1", "é1 23x\r\n", " 23\té1\n"),
        ("--pattern '(a)|(b)' --select 1,2", "a\nb\n", "a\t\\N\n\\N\tb\n"),
        ("--pattern '([0-9])' --select 1 --header", "title\n1\n", "1\n"),
        ("--pattern '([0-9])' --select 1 --header --comment %", "\n% 1\ntitle\n2\n", "2\n"),
    ]);
    rejects(&[("--pattern '([0-9])' --key 1", "1\nx\n", "line 2…--pattern: \"x\"…--max-bad")]);
}
