//! `--lookup`.

use crate::rows::with_mapper;
use crate::support::Workdir;

#[test]
fn columns_are_joined() {
    let dir = Workdir::new();
    dir.write("names", "name;id;size\r\n\"A\tir\";a;1\r\nBee;b;2\r\n;;\r\n");
    dir.write("codes", "code,name\na ,Air\n");
    dir.write("twice", "id,name\na,x\na,y\n");
    dir.write("empty", "");
    dir.write("packed", b"\x1f\x8b\x08\0");
    dir.write("records", r#"{"id":"a","name":"Air"}"#);
    let (table, clash) = ("id,n\nb,1\nc,2\na,3\n", "id,name\nb,own\n");
    let joined = [
        (
            "--lookup names --on id --select id,name,n",
            table,
            "b\tBee\t1\nc\t\\N\t2\na\tA\\tir\t3\n",
        ),
        (
            "--lookup names --on id --select n,name --format tsv --delimiter '|'",
            "id|n\na|p\tq\n",
            "p\\tq\tA\\tir\n",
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
        ("--lookup hdfs:///names --on id", table, "this machine…hadoop fs -get hdfs:///names"),
        ("--lookup packed --on id", table, "packed…plain CSV…gzip -dc"),
        ("--lookup records --on id", table, "records…not CSV"),
    ];
    with_mapper(&faulty, |cases| dir.refuses(1, cases));
    dir.refuses(2, &[("field-mapper --lookup names --on id --key name", clash, "lookup.name")]);
}

#[test]
fn the_file_may_be_saved_in_any_usual_way() {
    let dir = Workdir::new();
    let mapper = "field-mapper --lookup names --on id --select name";
    for saved in [
        "\u{feff}id;name\r\na;Air\r\nb;\"Bee\"\r\n",
        "Airlines\nAs of March\n\nname\tID\nAir\ta\nBee\tb\n",
        "sep=;\ncode;name\na;Air\nb;Bee",
        "# exported\nid, name\na, Air\nb, Bee\n",
    ] {
        dir.write("names", saved);
        assert_eq!(dir.pipe(mapper, "id\nb\na\n").text(), "Bee\nAir\n", "{saved:?}");
    }
    for (saved, fault) in [
        ("id,name\na,Air\nb,Bee\nc,Sea,Ltd\n", ["names, line 4", "3 field(s)"]),
        ("\"id,name\na,Air\n", ["names", "inside the quotes"]),
    ] {
        dir.write("names", saved);
        let refusal = dir.pipe(mapper, "id\na\n");
        refusal.fails(1, &fault);
        assert!(!refusal.stderr.contains("--"), "{}", refusal.stderr);
    }
}

#[test]
fn a_name_with_two_meanings_is_refused_in_every_format() {
    let dir = Workdir::new();
    dir.write("names", "id,name\na,Air\n");
    let records = "{\"id\":\"a\"}\n{\"id\":\"a\",\"name\":\"own\"}\n";
    let pattern = r"--lookup names --on id --pattern '(?<id>\w) (?<name>\w+)' --select";
    let unclear = [
        ("--lookup names --on id --format jsonl --key name", records, "lookup.name…or .name"),
        (&format!("{pattern} name"), "a own\n", "lookup.name…or 2"),
        ("--lookup names --on id --where 'id != name'", "id\na\n", "\"name\" is a column"),
    ];
    with_mapper(&unclear, |cases| dir.refuses(2, cases));
    let clear = [
        (
            "--lookup names --on id --format jsonl --select lookup.name,.name",
            records,
            "Air\t\\N\nAir\town\n",
        ),
        (&format!("{pattern} lookup.name,2"), "a own\n", "Air\town\n"),
    ];
    with_mapper(&clear, |cases| dir.prints(cases));
}

#[test]
fn the_table_may_take_most_of_the_memory() {
    let dir = Workdir::new();
    let large: String = (0..7000).map(|n| format!("{n},{}\n", "x".repeat(4000))).collect();
    dir.write("large", format!("id,name\n{large}"));
    let mapper = "field-mapper --lookup large --on id --where 'name ~ x'";
    dir.prints(&[(mapper, "id\n6999\n7000\n", "total\t1\n")]);
    let refusal = dir.pipe(&format!("{mapper} --memory 8M"), "id\n1\n");
    refusal.fails(1, &["large, line", "6.0 MiB", "raise --memory"]);
    assert!(!refusal.stderr.contains("--max-bad"), "{}", refusal.stderr);
}

#[test]
fn keys_in_two_encodings_are_not_taken_for_strangers() {
    let dir = Workdir::new();
    let (modern, legacy): (&[u8], &[u8]) = ("k,v\nGenève,1\n".as_bytes(), b"k,v\nGen\xe8ve,1\n");
    dir.write("modern", modern);
    dir.write("legacy", legacy);
    let join = |file| format!("field-mapper --lookup {file} --on k --select lookup.v");
    dir.prints(&[(&join("modern"), modern, "1\n"), (&join("legacy"), legacy, "1\n")]);
    dir.refuses(
        1,
        &[(&join("modern"), legacy, "line 2…--encoding"), (&join("legacy"), modern, "iconv")],
    );
}

#[test]
fn the_inputs_encoding_holds_for_a_lookup_file_that_is_not_unicode() {
    let dir = Workdir::new();
    let utf16 = "\u{feff}clé,v\nGenève,é\n".encode_utf16().flat_map(u16::to_le_bytes);
    dir.write("marked", Vec::from_iter(utf16));
    dir.write("modern", "clé,v\nGenève,é\n");
    dir.write("legacy", b"cl\xe9,v\nGen\xe8ve,\xe9\n");
    dir.write("in", b"cl\xe9\nGen\xe8ve\n");
    for program in ["field-mapper --select", "tabmill select --quiet"] {
        for file in ["marked", "modern", "legacy"] {
            let join = format!("{program} lookup.v --encoding latin1 --lookup {file} --on clé in");
            dir.prints(&[(&join, "", "é\n")]);
        }
    }
}
