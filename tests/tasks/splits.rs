//! Tables that are cut into splits.

use crate::support::Workdir;
use crate::{prints, refuses};

/// One row resembles the header, which no later split may mistake it for.
const TABLE: &str = "\u{feff}k,v\r\na,1\r\n\r\n\"b,c\",2\r\nk,4\r\n\"a\",8";

/// A mapper, as Hadoop starts it on the split at byte `start`.
fn in_split(start: usize, mapper: &str) -> String {
    format!(
        "mapreduce_task_ismap=true mapreduce_map_input_file=file:/t mapreduce_map_input_start={start} {mapper}"
    )
}

/// What Hadoop sends the mappers before and after `cut`: a line goes with the byte before it.
fn halves(cut: usize) -> [String; 2] {
    let (mut halves, mut start) = ([String::new(), String::new()], 0);
    for line in TABLE.split_inclusive('\n') {
        halves[usize::from(start > cut)] +=
            &format!("{}\n", line.trim_matches(['\u{feff}', '\r', '\n']));
        start += line.len();
    }
    halves
}

#[test]
fn mappers_lose_no_row_and_repeat_none_wherever_the_cut_falls() {
    let dir = Workdir::new();
    for options in ["--columns k,v --select k,v", "--header --select 1,2"] {
        for cut in 1..TABLE.len() {
            let splits = [0, cut].into_iter().zip(halves(cut));
            let mapper = format!("field-mapper {options}");
            let rows: String = splits
                .map(|(start, lines)| dir.pipe(&in_split(start, &mapper), lines).text())
                .collect();
            assert_eq!(rows, "a\t1\nb,c\t2\nk\t4\na\t8\n", "{options}, cut at {cut}");
        }
    }
}

/// Runs a ready-made job with splits of every size.
#[track_caller]
fn assert_splits_do_not_matter(job: &str, table: &str, expected: &str) {
    let dir = Workdir::new();
    dir.write("in.csv", table);
    let commands: Vec<_> = (1..table.len())
        .map(|size| format!("tabmill {job} -q -D fs.local.block.size={size} in.csv"))
        .collect();
    dir.prints(&commands.iter().map(|command| (&**command, "", expected)).collect::<Vec<_>>());
}

#[test]
fn jobs_lose_no_row_and_repeat_none_at_any_split_size() {
    assert_splits_do_not_matter("count --key k", TABLE, "a\t2\nb,c\t1\nk\t1\n");
    assert_splits_do_not_matter("count --key 1 --no-header", TABLE, "a\t2\nb,c\t1\nk\t2\n");
    let semicolons = "k;v\na;1,5\nb;2,5\na;1,25\n";
    let sum = "stats --key k --value v --stats sum --decimal-comma";
    assert_splits_do_not_matter(sum, semicolons, "a\t2.75\nb\t2.5\n");
}

#[test]
fn jobs_keep_a_quoted_line_end_that_a_split_cuts() {
    // Read from its second line on, the quoted field looks like rows.
    let table = "k,v\n\"a\nb,7\nc\",1\nb,2\n\"\n\",4\n";
    let sum = "stats --key k --value v --stats sum";
    assert_splits_do_not_matter(sum, table, "\\n\t4\na\\nb,7\\nc\t1\nb\t2\n");
    assert_splits_do_not_matter("select --select v", table, "1\n2\n4\n");
    assert_splits_do_not_matter("count --header --max-bad 9", table, "total\t3\n");
}

#[test]
fn a_later_split_says_what_it_lacks() {
    let pattern = in_split(9, "field-mapper --pattern '(.)' --header --select 1");
    prints(&[(&pattern, "a\n", "a\n")]);
    refuses(
        1,
        &[
            (&in_split(9, "field-mapper --key k"), "k,v\n", "file:/t…\"k\"…--columns"),
            (&in_split(9, "field-mapper"), "a,b\nc\n", "file:/t, line 2 of the split at byte 9"),
            (
                &in_split(0, "field-mapper --max-bad 9"),
                "a,\"b\n",
                "inside the quotes…split.minsize",
            ),
        ],
    );
}
