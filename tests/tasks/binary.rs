//! Files that are not text are read by jobs that can, and otherwise refused by name.

use crate::support::Workdir;

/// `one` and `two`, each a line and a zlib stream of its own.
const DEFLATE: [&[u8]; 2] = [
    b"\x78\x9c\xcb\xcf\x4b\xe5\x02\x00\x03\xde\x01\x4d",
    b"\x78\x01\x2b\x29\xcf\xe7\x02\x00\x04\x21\x01\x65",
];

/// How real files start.
const HEADS: [(&[u8], &str); 13] = [
    (b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b\xe4\x02\0", "gzip…gzip -dc"),
    (DEFLATE[0], "deflate"),
    (b"\x78\x01\x01\x02\0\xfd\xffa\n", "deflate"),
    (b"BZh91AY&SY\x63\x3e\xd6\xe2\0\0", "bzip2"),
    (b"\x28\xb5\x2f\xfd\x04\x58\x11\0\0a\n", "zstd"),
    (b"\xfd7zXZ\0\0\x04\xe6\xd6\xb4\x46", "xz…xz -dc"),
    (b"PK\x03\x04\x14\0\x06\0\x08\0", "zip…Excel…CSV"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "Excel"),
    (b"%PDF-1.7\r\n%\xb5\xb5\xb5\xb5\r\n", "PDF"),
    (b"PAR1\x15\x04\x15\x30\x15\x2e\x4c", "Parquet…export"),
    (b"ORC\n\x0b\n\x03\0\0\0\x12\x04", "ORC"),
    (b"Obj\x01\x04\x16avro.schema", "Avro"),
    (b"SEQ\x06\x19org.apache.hadoop.io.Text", "SequenceFile…hadoop fs -text"),
];

#[test]
fn tasks_refuse_them_by_signature() {
    let dir = Workdir::new();
    for task in ["wordcount-mapper", "field-mapper --key a", "wc-reducer"] {
        dir.refuses(1, &HEADS.map(|(head, message)| (task, head, message)));
    }
    let as_on_hadoop = r"tr '\r' '\n' | mapreduce_task_ismap=true regex-mapper a";
    dir.refuses(1, &HEADS.map(|(head, message)| (as_on_hadoop, head, message)));
}

#[test]
fn jobs_refuse_what_they_cannot_unpack() {
    let dir = Workdir::new();
    let job = "cat >in.csv; tabmill count -D fs.local.block.size=4 in.csv";
    let unread =
        HEADS.iter().filter(|(head, _)| !head.starts_with(b"PAR") && !head.starts_with(b"SEQ"));
    dir.refuses(
        1,
        &unread.skip(6).map(|&(head, message)| (job, head, message)).collect::<Vec<_>>(),
    );
    dir.sh("echo a >a; tar -cf - a | gzip >a.tar.gz").text();
    dir.refuses(1, &[("tabmill wordcount a.tar.gz", "", "a.tar.gz…tar archive")]);
}

#[test]
fn jobs_unpack_a_file_whatever_it_is_called() {
    let dir = Workdir::new();
    dir.sh(r"{ printf 'k\na\n' | gzip; printf 'a\n' | gzip; } | tee in.csv.GZ in.zst >in").text();
    for input in ["in.csv.GZ", "in.zst", "in", "-D fs.local.block.size=9 in", "- <in"] {
        dir.prints(&[(&format!("tabmill count -q --key k {input}"), "", "a\t2\n")]);
    }
    dir.refuses(1, &[("wordcount-mapper in.csv.GZ", "", "in.csv.GZ…compressed…unpack")]);
}

#[test]
fn hadoops_blocks_are_read_by_their_suffix_and_refused_without() {
    let dir = Workdir::new();
    let block = b"\0\0\0\x09\0\0\0\x0a\x90one\none\n\n";
    dir.write("in.lz4", block);
    dir.write("in", block);
    dir.prints(&[("tabmill wordcount -q in.lz4", "", "one\t2\n")]);
    for job in ["tabmill wordcount in", "tabmill wordcount - <in.lz4"] {
        dir.refuses(1, &[(job, "", "Hadoop's snappy or lz4…ends in .snappy or .lz4")]);
    }
}

#[test]
fn joined_deflate_streams_are_read_to_the_end() {
    let dir = Workdir::new();
    dir.write("in.deflate", DEFLATE.concat());
    dir.write("cut.deflate", &DEFLATE.concat()[..18]);
    dir.prints(&[
        ("tabmill wordcount -q in.deflate", "", "one\t1\ntwo\t1\n"),
        ("tabmill run -q -input in.deflate -mapper cat -reducer cat", "", "one\t\ntwo\t\n"),
    ]);
    let refused = [
        ("tabmill wordcount cut.deflate", "", "cannot read"),
        ("wordcount-mapper in.deflate", "", "in.deflate…deflate…unpack"),
    ];
    dir.refuses(1, &refused);
}

#[test]
fn text_may_start_like_a_signature() {
    let texts: [&[u8]; 10] = [
        b"SEQ,NAME\n1,a\n",
        b"ORC\nK\xf6ln\n",
        b"ORC\x01a\x02b\x03c\n",
        b"PAR1 PAR2\n",
        b"BZh9 x\n",
        b"Obj\x01a\n",
        b"x\x01K\xf6ln\n",
        b"x^2\n",
        b"PK\tPakistan\n",
        b"%PDF-1.7 is a header\n",
    ];
    Workdir::new().prints(&texts.map(|text| ("cat-mapper", text, text)));
}
