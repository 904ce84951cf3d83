//! Stored partials: damage is noticed, and nothing that one can hold causes a panic.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use bstr::{BString, ByteSlice};

use super::Dice;
use super::pipeline::{combine, map, reduce};
use crate::engine::DEFAULT_MEMORY;

const DAMAGE: [&str; 20] = [
    "0",
    "9",
    "-",
    ".",
    ",",
    "*",
    " ",
    "\t",
    "=",
    "%",
    "e999",
    "9223372036854775807",
    "*18446744073709551615",
    " n=0",
    " n=2",
    " m=1",
    " q=0",
    " v=1",
    " t=x",
    ",stddev,p50",
];

/// Some partials, and the index of one of them.
fn partials(dice: &mut Dice<'_>) -> (Vec<BString>, usize) {
    let (stats, mut rows) = super::stats::job(dice, 8);
    if stats.contains("approx-distinct") && dice.one_in(16) {
        // Enough to turn the sketch's list into a set, or into registers.
        let (count, width) = (dice.pick(&[20, 1600]), rows[0].find_iter("\t").count());
        rows.extend((0..count).map(|n| format!("a{}", format!("\t{n}").repeat(width)).into()));
    }
    let splits = rows.chunks(rows.len().div_ceil(1 + dice.up_to(1)));
    let lines: Vec<_> = splits.flat_map(|split| map(split, &stats, DEFAULT_MEMORY)).collect();
    let chosen = dice.up_to(lines.len() - 1);
    (lines, chosen)
}

/// Damages `line` past its key and the mark, without which it would be a raw value.
fn damage(dice: &mut Dice<'_>, line: &mut Vec<u8>) {
    let mut rest = line.split_off("a\t\\S2".len());
    dice.damage(&mut rest, &DAMAGE);
    line.extend(rest.into_iter().filter(|byte| !b"\r\n".contains(byte)));
}

/// A partial that has changed in any way is refused.
pub fn check_damage(dice: &mut Dice<'_>) {
    let (mut lines, chosen) = partials(dice);
    let sound = lines[chosen].clone();
    damage(dice, &mut lines[chosen]);
    let outcome = reduce(&lines, None, None);
    assert_eq!(outcome.is_ok(), lines[chosen] == sound, "{lines:?} gives {outcome:?}");
}

/// Nonsense under a right checksum gives an error or an answer, never a panic.
pub fn check_nonsense(dice: &mut Dice<'_>) {
    let (mut lines, chosen) = partials(dice);
    let mut line = lines[chosen].rsplit_once_str(" crc=").unwrap().0.to_vec();
    for _ in 0..=dice.up_to(3) {
        match line.find(dice.pick(&[" dd=", " hll="])) {
            Some(part) if dice.one_in(2) => damage_sketch(dice, &mut line, part),
            _ => damage(dice, &mut line),
        }
    }
    let checksum = crc32fast::hash(&line);
    lines[chosen] = [line, format!(" crc={checksum:08x}").into()].concat().into();
    let _ = reduce(&lines, None, None);
    if let Ok(combined) = combine(&lines, None) {
        let _ = reduce(&combined, None, None);
    }
}

fn damage_sketch(dice: &mut Dice<'_>, line: &mut Vec<u8>, part: usize) {
    let start = part + line[part..].find("=").unwrap() + 1;
    let end = line[start..].find_byteset(" \t").map_or(line.len(), |length| start + length);
    let Ok(mut sketch) = BASE64.decode(&line[start..end]) else { return };
    // Its first bytes say how to read the others.
    let rest = sketch.split_off(sketch.len().min(dice.pick(&[48, usize::MAX])));
    dice.damage(&mut sketch, &[&[0][..], &[1], &[0x7f], &[0xff], &[0xff; 8]]);
    line.splice(start..end, BASE64.encode([sketch, rest].concat()).bytes());
}

#[cfg(test)]
mod tests {
    use super::super::dice::seeded;
    use super::super::lines::plain_lines;
    use super::*;

    /// Written by the releases that brought each version in. Later ones must read them, so they
    /// never change.
    const VERSION_1: &[u8] = include_bytes!("partials-v1.tsv");
    const VERSION_1_IN_PIECES: &[u8] = include_bytes!("partials-v1-pieces.tsv");
    const VERSION_2: &[u8] = include_bytes!("partials-v2.tsv");

    /// The statistics and rows behind each key of the sample.
    fn sample_jobs() -> [(&'static str, Vec<BString>); 4] {
        let rows = |key: &str, values: &[&str]| {
            values.iter().map(|v| format!("{key}\t{v}").into()).collect()
        };
        let counting =
            |key: &str, count| (0..count).map(|n| format!("{key}\t{n}").into()).collect();
        [
            (
                "count,missing,sum,min,max,variance,median,distinct,approx-p25,approx-distinct",
                rows("numbers", &["1.5\t7", "1.50\tNA", "-20\t", "0\t8", "1e20\t9"]),
            ),
            ("distinct,approx-distinct", rows("texts", &["a b,c", "100%", "é", "a b,c", "2"])),
            ("approx-distinct", counting("set", 40)),
            ("approx-distinct", counting("registers", 2000)),
        ]
    }

    #[test]
    fn stored_partials_of_version_1_merge_with_new_ones() {
        let stored = plain_lines(VERSION_1);
        assert_eq!(stored.len(), sample_jobs().len());
        for (stored, (stats, rows)) in stored.into_iter().zip(sample_jobs()) {
            let mut lines = vec![stored];
            assert_eq!(
                reduce(&lines, None, None).unwrap(),
                reduce(&rows, Some(stats), None).unwrap()
            );
            // A change of hash or of bins would show only now.
            lines.extend(map(&rows, stats, DEFAULT_MEMORY));
            let twice = [&*rows, &*rows].concat();
            assert_eq!(
                reduce(&lines, None, None).unwrap(),
                reduce(&twice, Some(stats), None).unwrap()
            );
        }
    }

    #[test]
    fn stored_partials_of_version_2_merge_with_new_ones() {
        let stored = plain_lines(VERSION_2);
        for (stats, rows) in sample_jobs() {
            let key = rows[0].split_str("\t").next();
            let ours = stored.iter().filter(|line| line.split_str("\t").next() == key).cloned();
            let lines: Vec<_> = ours.chain(map(&rows, stats, DEFAULT_MEMORY)).collect();
            let twice = reduce(&[&*rows, &*rows].concat(), Some(stats), None).unwrap();
            assert_eq!(reduce(&lines, None, None).unwrap(), twice);
        }
    }

    #[test]
    fn a_lost_or_doubled_line_of_version_1_is_noticed() {
        let lines = plain_lines(VERSION_1_IN_PIECES);
        assert_eq!(reduce(&lines, None, None).unwrap(), ["pieces\t9894790.5"]);
        for lines in [&lines[1..], &lines[..1], &[&lines[..], &lines[1..]].concat()] {
            let error = reduce(lines, None, None).unwrap_err();
            assert!(error.to_string().contains("missing or doubled"), "{error}");
        }
    }

    #[test]
    fn an_unknown_version_is_refused_by_name() {
        for (partial, stats) in [("\\S27:count\tn=1", None), ("\\S27 in any form", Some("count"))] {
            let error = reduce(&[format!("key\t{partial}").into()], stats, None).unwrap_err();
            assert!(error.to_string().contains("format version 27"), "{error}");
        }
    }

    #[test]
    fn the_lines_of_a_large_table_may_reach_different_combiners() {
        let rows: Vec<_> =
            (0..9000).map(|n| format!("key\t{}\t{}.5", n * n, n % 3).into()).collect();
        let lines = map(&rows, "median,distinct", DEFAULT_MEMORY);
        assert!(lines.len() > 2);
        let apart: Vec<_> = lines.chunks(1).flat_map(|line| combine(line, None).unwrap()).collect();
        assert_eq!(reduce(&apart, None, None).unwrap(), ["key\t20245500.5\t9000\t1.5\t3"]);
    }

    #[test]
    fn a_damaged_partial_is_refused() {
        seeded(300, check_damage);
    }

    #[test]
    fn nonsense_in_a_partial_never_panics() {
        seeded(500, check_nonsense);
    }
}
