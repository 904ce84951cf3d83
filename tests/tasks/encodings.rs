//! `--encoding`, in tasks and in jobs.

use crate::TASKS;
use crate::support::Workdir;

const TINY_SPLITS: &str = "-q -D fs.local.block.size=7 --threads 3";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_task_decodes() {
    let dir = Workdir::new();
    for task in TASKS {
        let expected = dir.pipe(&format!("{task} | sort"), "using €;\t1\nusing é;\t3\n").text();
        let command = format!("{task} --encoding windows-1252 | sort");
        dir.prints(&[(&command, b"using \x80;\t1\nusing \xe9;\t3\n", expected)]);
    }
}

#[test]
fn jobs_decode_files_splits_and_streams_alike() {
    let text = "町|数\nソ|1\nポ|2\nソ|4\n";
    // The second bytes of these two letters are a backslash and a bar.
    let shift_jis = b"\x92\xac|\x90\x94\n\x83\x5c|1\n\x83\x7c|2\n\x83\x5c|4\n";
    let forms = [
        ("shift_jis", shift_jis.to_vec()),
        ("utf-16le", utf16(text, u16::to_le_bytes)),
        ("utf-16be", utf16(text, u16::to_be_bytes)),
        ("utf-16", utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
        ("utf-8", format!("\u{feff}{text}").into()),
    ];
    let dir = Workdir::new();
    for (label, stored) in forms {
        dir.write("in", &stored);
        for input in ["-q in", &format!("{TINY_SPLITS} in"), &format!("{TINY_SPLITS} -")] {
            let job = format!("tabmill stats --encoding {label} --key 町 --value 数 --stats sum");
            dir.prints(&[(&format!("{job} {input}"), &stored, "ソ\t5\nポ\t2\n")]);
        }
    }
}

#[test]
fn a_decoded_split_still_knows_its_lines() {
    let dir = Workdir::new();
    let rows = [&b"Stra\xdfe,n\n"[..], &b"\x80\x80\x80\x80,1\n".repeat(30), b"\x80,x\n"].concat();
    dir.write("in", rows);
    let job = "tabmill stats --encoding latin1 --value n -D fs.local.block.size=60 in";
    dir.refuses(1, &[(job, "", "in, line 32: \"x\"")]);
}

#[test]
fn bytes_that_mean_nothing_are_replaced() {
    Workdir::new().prints(&[("cat-mapper --encoding utf-8", b"caf\xe9\n", "caf\u{fffd}\n")]);
}

#[test]
fn a_file_that_is_evidently_in_another_encoding_is_refused() {
    let unmarked = utf16("some words of text\n", u16::to_le_bytes);
    let dir = Workdir::new();
    let cases: [(&str, &[u8], &str); 6] = [
        ("cat-mapper --encoding latin1", b"\xef\xbb\xbfa\n", "UTF-8, not windows-1252…--encoding"),
        ("cat-mapper --encoding utf-8", b"\xff\xfea\0", "UTF-16LE, not UTF-8"),
        ("cat-mapper", b"\xff\xfe\0\0a\0\0\0", "UTF-32…iconv"),
        ("tabmill wordcount -", &unmarked, "--encoding UTF-16LE"),
        ("wordcount-mapper", b"\0a\0b\0\n", "--encoding UTF-16BE"),
        (
            "mapreduce_task_ismap=true cat-mapper --encoding utf-16le",
            &unmarked,
            "Hadoop cuts…iconv",
        ),
    ];
    dir.refuses(1, &cases);
    dir.prints(&[("cat-mapper --encoding UTF-16LE", &unmarked, "some words of text\n")]);
    dir.refuses(2, &[("tabmill wordcount --encoding ebcdic -", "", "ebcdic…windows-1252")]);
}
