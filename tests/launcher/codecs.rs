//! Compressed files as the usual programs write them: whole, joined, and damaged.

use crate::{shuffled_lines, workdir};

/// Large enough for several units of a decoder that works in parallel.
const LINES: u64 = 120_000;

/// Compresses the input whole and in pieces, and compares what is read with what went in.
fn check(program: &str, suffix: &str) {
    let lines = shuffled_lines(LINES);
    let dir = workdir(&lines);
    dir.sh(&format!(
        "{program} <in >whole.{suffix}; split -b 700000 in piece-
         for piece in piece-*; do {program} <$piece; done >joined"
    ))
    .text();
    let select =
        |input: &str| dir.sh(&format!("tabmill select 1,2 --format tsv --threads 2 {input}"));
    for input in [&format!("whole.{suffix}"), "joined"] {
        assert!(select(input).text() == lines, "{input} is read wrongly");
    }
    let counted =
        dir.sh(&format!("tabmill run -input whole.{suffix} -mapper 'wc -l' -reducer NONE"));
    assert_eq!(counted.text().trim(), LINES.to_string());

    let mut joined = dir.read("joined");
    // These end in the checksum, in a last mark and in the data.
    for cut in [3, 8, joined.len() / 5] {
        dir.write("cut", &joined[..joined.len() - cut]);
        dir.sh("tabmill wordcount --top 1 --threads 2 cut").fails(1, &["cut: ", "cannot read"]);
    }
    let middle = joined.len() / 2;
    joined[middle] ^= 0x10;
    dir.write("damaged", joined);
    dir.sh("tabmill wordcount --top 1 --threads 2 damaged").fails(1, &["damaged"]);
}

#[test]
fn gzip() {
    check("gzip -1", "gz");
}

#[test]
#[ignore = "needs bzip2"]
fn bzip2() {
    check("bzip2 -3", "bz2");
}

#[test]
#[ignore = "needs zstd"]
fn zstd() {
    check("zstd -1", "zst");
}

#[test]
#[ignore = "needs xz"]
fn xz() {
    check("xz -0", "xz");
}

#[test]
#[ignore = "needs lz4"]
fn lz4() {
    check("lz4 -B4", "lz4");
}

#[test]
#[ignore = "needs lz4"]
fn legacy_lz4() {
    let lines = shuffled_lines(LINES);
    let dir = workdir(&lines);
    dir.sh("lz4 -l <in >one; cat one one >two; head -c 99999 one >cut").text();
    assert!(dir.sh("tabmill select 1,2 --format tsv two").text() == lines.repeat(2));
    dir.sh("tabmill wordcount cut").fails(1, &["cut: ", "ends inside a block", "lz4 -l"]);
}

#[test]
#[ignore = "needs bzip2"]
fn bzip2_is_split_among_mappers() {
    let lines = shuffled_lines(LINES);
    let dir = workdir(&lines);
    dir.sh("bzip2 -1 <in >in.bz2").text();
    let run = |input: &str| {
        let flags = "-D fs.local.block.size=70000 -mapper cat -reducer NONE";
        dir.sh(&format!("tabmill run {flags} -input {input}.bz2 -output {input}.out"))
    };
    run("in").text();
    let parts = dir.parts("in.out").into_iter().map(|(_, part)| String::from_utf8(part).unwrap());
    let mut parts: Vec<_> = parts.collect();
    assert!(parts.iter().filter(|part| !part.is_empty()).count() > 3);
    parts.sort_by_key(|part| lines.find(part.as_str()));
    assert!(parts.concat() == lines);

    let mut file = dir.read("in.bz2");
    dir.write("cut.bz2", &file[..file.len() - 5]);
    run("cut").fails(1, &["cut.bz2", "cut short"]);
    file[150_000] ^= 0x10;
    dir.write("changed.bz2", file);
    run("changed").fails(1, &["changed.bz2", "damaged"]);
}

#[test]
fn snappy_in_its_own_frames() {
    let (dir, file) =
        (workdir(""), b"\xff\x06\0\0sNaPpY\0\x11\0\0 \x1cn\x10H\x1cone two\n\xfe\x08\0");
    dir.write("whole", file.repeat(2));
    assert_eq!(dir.sh("tabmill wordcount whole").text(), "one\t18\ntwo\t18\n");
    dir.write("cut", &file[..file.len() - 1]);
    dir.sh("tabmill wordcount cut").fails(1, &["cut: ", "cannot read"]);
}

/// Each of its parts would fit by itself, and so would one copy of them all.
#[test]
fn the_parts_of_a_sequence_files_block_must_fit_the_memory_together() {
    let dir = workdir("");
    let counted = |bytes: &[u8]| [&[0x8c][..], &(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let packed = |bytes: &[u8]| {
        dir.write("part", bytes);
        dir.sh("gzip -1 -f part").text();
        counted(&dir.read("part.gz"))
    };
    let name = |class: &str| counted(format!("org.apache.hadoop.io.{class}").as_bytes());
    let text = counted(&b"one two\n".repeat(1 << 19));
    let fields = [packed(&counted(&text)[..5]), packed(&text)].concat();
    let mark = [7; 16];
    let classes = [name("Text").repeat(2), vec![1, 1], name("compress.GzipCodec")].concat();
    let header = [&b"SEQ\x06"[..], &classes, &[0; 4], &mark].concat();
    dir.write("in.seq", [&header[..], &[0xff; 4], &mark, &[1], &fields, &fields].concat());

    let count = |memory| dir.sh(&format!("tabmill wordcount --threads 2 --memory {memory} in.seq"));
    count("48M").fails(1, &["in.seq", "needs more --memory"]);
    assert_eq!(count("80M").text(), "one\t524288\ntwo\t524288\n");
}

#[test]
#[ignore = "needs zstd and xz"]
fn a_window_or_a_block_must_fit_the_memory() {
    let dir = workdir("a\n");
    dir.sh("cat in | zstd --long=27 >in.zst; xz --lzma2=preset=0,dict=64MiB <in >in.xz").text();
    dir.write("in.snappy", b"\x7f\0\0\0\x7f\0\0\0\x01");
    dir.write(
        "in.seq",
        [&b"SEQ\x06"[..], &b"\x19org.apache.hadoop.io.Text".repeat(2), &[0; 22], &[0x7f; 9]]
            .concat(),
    );
    for input in ["in.zst", "in.xz", "in.snappy", "in.seq"] {
        dir.sh(&format!("tabmill wordcount --memory 40M {input}")).fails(1, &[input, "--memory"]);
    }
    assert_eq!(dir.sh("tabmill wordcount --memory 1G --threads 1 in.zst in.xz").text(), "a\t2\n");
}
