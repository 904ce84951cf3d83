//! Input that one reader hands out in blocks: stdin, archives, and CSV with line ends in quotes.

use std::fmt::Write;

use crate::support::Workdir;
use crate::workdir;

/// The same file, in each way that has it read in blocks.
const WAYS: [&str; 5] = ["in", "- <in", "in.gz", "- <in.gz", "/dev/stdin <in"];

fn with_archive(input: impl AsRef<[u8]>) -> Workdir {
    let dir = workdir(input);
    dir.sh("gzip <in >in.gz").text();
    dir
}

/// Every third note holds line ends, and what looks like rows. Returns the CSV and its selection.
fn notes(rows: std::ops::Range<usize>) -> (String, String) {
    let (mut csv, mut selected) = (String::new(), String::new());
    for row in rows {
        let (note, read) = match row % 3 {
            0 => ("\"a\r\n7,\"\"b\"\"\n8,c\"", "a\\n7,\"b\"\\n8,c"),
            1 => ("5\" disk", "5\" disk"),
            _ => ("\"x,y\"", "x,y"),
        };
        write!(csv, "{row},{note}{}", ["\n", "\r\n", "\r", "\n\n"][row % 4]).unwrap();
        writeln!(selected, "{row}\t{read}").unwrap();
    }
    (csv, selected)
}

#[test]
fn blocks_of_any_size_give_one_answer_in_input_order() {
    let (csv, selected) = notes(0..300);
    let dir = with_archive(format!("\u{feff}Notes of the year\nid,note\n{csv}"));
    for size in [1, 29, 64, 700] {
        for input in WAYS {
            let options = format!("-D fs.local.block.size={size} --threads 3 {input}");
            assert_eq!(dir.sh(&format!("tabmill select id,note {options}")).text(), selected);
            let stats = dir.sh(&format!("tabmill stats --value id --stats count,sum {options}"));
            assert_eq!(stats.text(), "total\t300\t44850\n", "{options}");
        }
    }
}

#[test]
fn a_quoted_line_end_far_from_the_start_is_no_harm() {
    let plain: String = (0..3000).map(|row| format!("{row},n\n")).collect();
    let (csv, selected) = notes(3000..3100);
    let dir = workdir(format!("id,note\n{plain}{csv}"));
    let job = "tabmill select id,note -D fs.local.block.size=500 --threads 3";
    let expected = plain.replace(',', "\t") + &selected;
    assert_eq!(dir.sh(&format!("{job} in")).text(), expected);
    // Stdin rules out a second try.
    assert_eq!(
        dir.sh(&format!("printf 'id,note\\n0,n\\n' | {job} - in")).text(),
        format!("0\tn\n{expected}")
    );
}

#[test]
fn a_file_that_is_read_in_blocks_is_one_part_file() {
    let (csv, selected) = notes(0..300);
    let dir = with_archive(format!("id,note\n{csv}"));
    for input in WAYS {
        let job = "tabmill select id,note -D fs.local.block.size=100 --threads 3";
        dir.sh(&format!("rm -rf out; {job} -o out {input}")).text();
        assert_eq!(dir.parts("out"), [("part-00000".into(), selected.clone().into())], "{input}");
    }
}

#[test]
fn the_first_bad_record_is_named_by_its_line() {
    let good = "1,\"a\nb\"\r\n".repeat(1500);
    let dir = with_archive(format!("n,note\n{good}first,\n{}", "later,\n".repeat(500)));
    for input in WAYS {
        for job in ["stats --value n", "select n --where 'n > 0'"] {
            let job = format!("tabmill {job} -D fs.local.block.size=50 --threads 4 {input}");
            dir.sh(&job).fails(1, &[", line 3002: ", "\"first\""]);
        }
    }
}

#[test]
fn the_end_of_a_stream_is_checked_like_that_of_a_file() {
    let dir = with_archive(format!("k,v\n{}Total,2000\n\n", "a,1\n".repeat(2000)));
    dir.sh("head -c 60 in.gz >cut.gz").text();
    let job = "tabmill stats --value v --stats sum -D fs.local.block.size=100 --threads 3";
    for input in WAYS {
        dir.sh(&format!("{job} {input}")).fails(1, &["--footer 1"]);
        assert_eq!(dir.sh(&format!("{job} --footer 1 {input}")).text(), "total\t2000\n");
    }
    dir.sh(&format!("{job} cut.gz")).fails(1, &["cut.gz", "cannot read"]);
}

#[test]
fn a_line_may_be_longer_than_any_block() {
    let dir =
        workdir(format!("{}{}\nend\n", "short\n".repeat(100_000), "some word ".repeat(900_000)));
    let counts = dir.sh("cat in | tabmill wordcount --threads 2 -").text();
    assert_eq!(counts, "end\t1\nshort\t100000\nsome\t900000\nword\t900000\n");
}

#[test]
fn a_bad_record_ends_the_job_while_its_stream_is_idle() {
    let dir = workdir(format!("n\n{}x\n{}", "1\n".repeat(100_000), "1\n".repeat(100_000)));
    let job = "tabmill stats --value n -D fs.local.block.size=10000 --threads 3 fifo";
    // The shell keeps the FIFO open, so its end never comes.
    let script = format!("mkfifo fifo; exec 3<>fifo; cat in 2>&- >fifo 3>&- & exec {job}");
    dir.sh(&script).fails(1, &["fifo, line 100002"]);
}

#[test]
fn the_copy_of_a_querys_stream_goes_by_the_streams_name() {
    let dir = workdir("k,v\na,1\nb,2,3\n");
    for (path, name) in [("-", "stdin"), ("/dev/stdin", "/dev/stdin")] {
        let query = format!("cat in | tabmill query \"SELECT sum(v) FROM '{path}'\"");
        dir.sh(&query).fails(1, &[&format!("tabmill: {name}, line 3: ")]);
    }
}

#[test]
fn stdin_never_counts_twice() {
    let dir = workdir("k,v\na,1\n");
    for job in ["count --key k", "count --key k --to jsonl", "describe"] {
        dir.sh(&format!("tabmill {job} - - <in")).fails(2, &["- is given twice"]);
    }
    let join = "SELECT k FROM '-' a JOIN '/dev/stdin' b USING (k)";
    let outcome = dir.sh(&format!("cat in | tabmill query \"{join}\""));
    assert!(outcome.stderr.contains("use one name for it"), "{}", outcome.stderr);
}
