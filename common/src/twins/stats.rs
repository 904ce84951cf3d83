//! Statistics, against their definitions in exact fractions, however the job is cut up.

use std::collections::{BTreeMap, BTreeSet};

use bstr::{BString, ByteSlice};
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

use super::Dice;
use super::numbers::{exact, fixed, plain, spelling, ten_to};
use super::pipeline::{combine, in_one_process, map, reduce};
use crate::engine::DEFAULT_MEMORY;

const OF_ANYTHING: [&str; 4] = ["count", "missing", "distinct", "approx-distinct"];
const OF_NUMBERS: [&str; 14] = [
    "sum",
    "min",
    "max",
    "mean",
    "variance",
    "stddev",
    "median",
    "p0",
    "p100",
    "p33.3",
    "p90",
    "approx-median",
    "approx-p1",
    "approx-p99.9",
];
const MISSING: [&str; 3] = ["", "NA", "\\N"];
const TEXTS: [&str; 9] = ["x", "X", "x y", "x,y", "%", "%78", "é\0", "1*2", "v=1"];

/// A list of statistics, and rows of a key and values for them.
pub(super) fn job(dice: &mut Dice<'_>, most_rows: usize) -> (String, Vec<BString>) {
    let has_text = dice.one_in(4);
    let stats = dice.some(5, |dice| match has_text || dice.one_in(4) {
        true => dice.pick(&OF_ANYTHING),
        false => dice.pick(&OF_NUMBERS),
    });
    let mut pool = dice.some(12, |dice| match dice.up_to(15) {
        0..8 => spelling(dice),
        8..12 => dice.pick(&["1", "1.0", "1e0", "-0", "0.5", "2.5", "-2.5", "0.05"]).into(),
        12 => dice.pick(&MISSING).into(),
        _ if has_text => dice.pick(&TEXTS).into(),
        _ => {
            dice.pick(&["9223372036854775807", "0.000000000000000001", "999999999999999.5"]).into()
        }
    });
    pool.dedup();
    let columns = dice.pick(&[1, 1, 2, 3]);
    let rows = dice.some(most_rows, |dice| {
        let values: Vec<_> = (0..columns).map(|_| &*pool[dice.up_to(pool.len() - 1)]).collect();
        format!("{}\t{}", dice.pick(&["a", "a", "a", "b"]), values.join("\t")).into()
    });
    // A column is known to hold text from a file's start, and so has some under every key.
    let texts = ["a", "b"].map(|key| format!("{key}{}", "\tx".repeat(columns)).into());
    let with_text = pool.iter().any(|value| TEXTS.contains(&&**value));
    (stats.join(","), rows.into_iter().chain(texts.into_iter().filter(|_| with_text)).collect())
}

/// Raw values give the statistics of the definitions, and any route through partials the same bytes.
pub fn check(dice: &mut Dice<'_>) {
    let decimals = dice.one_in(3).then(|| dice.pick(&[0, 1, 2, 20]));
    let (stats, rows) = job(dice, 40);
    let printed = reduce(&rows, Some(&stats), decimals).unwrap();
    assert_true_to_definitions(&printed, &rows, &stats, decimals);

    let memory = dice.pick(&[DEFAULT_MEMORY, 1, 2000]);
    assert_eq!(in_one_process(&rows, &stats, decimals, memory), printed, "{stats} of {rows:?}");

    let mut lines = in_parts(dice, rows.clone(), |dice, split| {
        map(split, &stats, dice.pick(&[DEFAULT_MEMORY, 1, 2000]))
    });
    for _ in 0..dice.up_to(3) {
        lines = in_parts(dice, lines, |dice, spill| match dice.one_in(4) {
            true => spill.to_vec(),
            false => combine(spill, None).unwrap(),
        });
    }
    assert_eq!(reduce(&lines, None, decimals).unwrap(), printed, "{stats} of {rows:?}");
}

/// Shuffles `lines`, cuts them into parts, and joins what `stage` makes of each.
fn in_parts(
    dice: &mut Dice<'_>,
    mut lines: Vec<BString>,
    stage: impl Fn(&mut Dice<'_>, &[BString]) -> Vec<BString>,
) -> Vec<BString> {
    (1..lines.len()).for_each(|at| lines.swap(at, dice.up_to(at)));
    let size = lines.len().div_ceil(1 + dice.up_to(3));
    lines.chunks(size).flat_map(|part| stage(dice, part)).collect()
}

fn assert_true_to_definitions(
    printed: &[BString],
    rows: &[BString],
    stats: &str,
    decimals: Option<u16>,
) {
    let mut keys = BTreeMap::<_, BTreeMap<_, Column<'_>>>::new();
    for row in rows {
        let (key, values) = row.to_str().unwrap().split_once('\t').unwrap();
        for (column, value) in values.split('\t').enumerate() {
            keys.entry(key).or_default().entry(column).or_default().add(value);
        }
    }
    assert_eq!(printed.len(), keys.len());
    for (line, (key, columns)) in printed.iter().zip(&mut keys) {
        let mut fields = line.to_str().unwrap().split('\t');
        assert_eq!(fields.next(), Some(*key));
        for column in columns.values_mut() {
            column.numbers.sort();
            for stat in stats.split(',') {
                column.assert_is(stat, fields.next().unwrap(), decimals.map(usize::from));
            }
        }
        assert_eq!(fields.next(), None);
    }
}

#[derive(Debug, Default)]
struct Column<'a> {
    numbers: Vec<BigRational>,
    /// Every value that is not missing among texts.
    spellings: Vec<&'a str>,
    has_text: bool,
    len: usize,
}

fn whole(number: usize) -> BigRational {
    BigRational::from_integer(number.into())
}

impl<'a> Column<'a> {
    fn add(&mut self, value: &'a str) {
        match exact(value.as_bytes()) {
            Some(number) => self.numbers.push(number),
            None => self.has_text |= !MISSING.contains(&value),
        }
        self.spellings.extend(Some(value).filter(|value| !["", "\\N"].contains(value)));
        self.len += 1;
    }

    fn assert_is(&self, stat: &str, printed: &str, decimals: Option<usize>) {
        let (numbers, count) = (&self.numbers, self.numbers.len());
        let (present, distinct) = match self.has_text {
            true => (self.spellings.len(), BTreeSet::from_iter(&self.spellings).len()),
            false => (count, BTreeSet::from_iter(numbers).len()),
        };
        let sum = || numbers.iter().sum::<BigRational>();
        let variance = || {
            let mean = sum() / whole(count);
            numbers.iter().map(|x| (x - &mean).pow(2)).sum::<BigRational>() / whole(count - 1)
        };
        let show = |value: &BigRational| decimals.map_or_else(|| plain(value), |n| fixed(value, n));
        let expected = match stat {
            "count" => present.to_string(),
            "missing" => (self.len - present).to_string(),
            "distinct" => distinct.to_string(),
            "approx-distinct" => {
                let error = printed.parse::<usize>().unwrap().abs_diff(distinct);
                return assert!(error <= 1, "{stat} of {self:?} is not near {printed}");
            }
            _ if count == 0 => r"\N".to_owned(),
            "sum" => show(&sum()),
            "min" => show(&numbers[0]),
            "max" => show(&numbers[count - 1]),
            "mean" => show(&rounded_root(&(sum() / whole(count)), 1, decimals)),
            "variance" | "stddev" if count == 1 => r"\N".to_owned(),
            "variance" => show(&rounded_root(&variance(), 1, decimals)),
            "stddev" => show(&rounded_root(&variance(), 2, decimals)),
            _ if stat.starts_with("approx-") => {
                // Between a negative and a positive value, the error is relative to their sizes.
                let terms = self.quantile_terms(stat);
                let allowed = (terms[0].abs() + terms[1].abs()) / whole(100)
                    + decimals.map_or_else(Zero::zero, |n| ten_to(-(n as i32)) / whole(2));
                let error = exact(printed.as_bytes()).unwrap() - &terms[0] - &terms[1];
                return assert!(error.abs() <= allowed, "{stat} of {self:?} is not near {printed}");
            }
            _ => show(&self.quantile_terms(stat).into_iter().sum()),
        };
        assert_eq!(printed, expected, "{stat} of {self:?} to {decimals:?} decimals");
    }

    /// The two values around a quantile, each times its weight.
    fn quantile_terms(&self, stat: &str) -> [BigRational; 2] {
        let name = stat.trim_start_matches("approx-").replace("median", "p50");
        let percent = exact(&name.as_bytes()[1..]).unwrap();
        let place = percent / whole(100) * whole(self.numbers.len() - 1);
        let at = |index: BigRational| &self.numbers[index.to_usize().unwrap()];
        [at(place.floor()) * (whole(1) - place.fract()), at(place.ceil()) * place.fract()]
    }
}

/// A first or second root, rounded to `decimals` or else to 15 digits, halves away from zero.
fn rounded_root(value: &BigRational, degree: i32, decimals: Option<usize>) -> BigRational {
    let scaled = |decimals: i32| value.abs() * ten_to(decimals * degree);
    let decimals = decimals.map_or_else(
        || {
            let too_few = |&decimals: &i32| scaled(decimals) < ten_to(14 * degree);
            let candidates: Vec<_> = (-200..200).collect();
            candidates.partition_point(too_few) as i32 - 200
        },
        |decimals| decimals as i32,
    );
    let below = BigRational::from_integer(scaled(decimals).to_integer().nth_root(degree as u32));
    let goes_up = scaled(decimals) >= (&below + whole(1) / whole(2)).pow(degree);
    (below + whole(goes_up.into())) * ten_to(-decimals) * value.signum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(values: impl Iterator<Item = impl std::fmt::Display>) -> Vec<BString> {
        values.map(|value| format!("key\t{value}").into()).collect()
    }

    /// The result, which must be the same from raw values, from partials, and from those combined.
    fn by_every_route(rows: &[BString], stats: &str) -> Vec<BString> {
        let printed = reduce(rows, Some(stats), None).unwrap();
        let splits = rows.rchunks(rows.len().div_ceil(7));
        let partials: Vec<_> = splits.flat_map(|split| map(split, stats, DEFAULT_MEMORY)).collect();
        let combined = partials.chunks(3).flat_map(|spill| combine(spill, None).unwrap()).collect();
        for memory in [DEFAULT_MEMORY, 20_000] {
            assert_eq!(in_one_process(rows, stats, None, memory), printed);
        }
        for lines in [partials, combined] {
            assert_eq!(reduce(&lines, None, None).unwrap(), printed);
        }
        printed
    }

    #[test]
    fn statistics_match_their_definitions() {
        super::super::dice::seeded(200, check);
    }

    #[test]
    fn long_lists_that_repeat_or_not_give_true_quantiles() {
        // Dense and sparse, with and without repeats; then a scale that rises after some batches.
        let shapes: [fn(i64) -> String; 5] = [
            |n| (n * 7919 % 5003).to_string(),
            |n| (n * 7919 % 31 - 9).to_string(),
            |n| (n * 7919 % 31 * 1_000_003).to_string(),
            |n| (n * 7919 % 5003 * 1_000_000_007).to_string(),
            |n| format!("{}.{}", n % 97, "5".repeat(n as usize / 700)),
        ];
        for shape in shapes {
            let (rows, stats) = (rows((0..5000).map(shape)), "p1,median,p99.9,distinct,mean");
            assert_true_to_definitions(&by_every_route(&rows, stats), &rows, stats, None);
        }
    }

    #[test]
    fn sums_past_128_bits_stay_exact() {
        let values = ["9223372036854775807", "9223372036854775806", "0.000000000000000001"];
        let (rows, stats) = (rows(values.iter().cycle().take(300)), "sum,min,max,mean,stddev");
        assert_true_to_definitions(&by_every_route(&rows, stats), &rows, stats, None);
    }

    #[test]
    fn approximate_quantiles_are_within_one_percent_at_every_size() {
        let rows =
            rows((0..301).map(|n| format!("{}e{}", (n * 7919 % 1999) - 999, n * 37 % 580 - 290)));
        let stats: Vec<_> = (0..=100).map(|percent| format!("approx-p{percent}")).collect();
        let stats = stats.join(",");
        assert_true_to_definitions(&by_every_route(&rows, &stats), &rows, &stats, None);
    }

    #[test]
    fn approximate_distinct_counts_have_the_documented_error() {
        // The sketch is a list, then a set, then registers; and it changes estimator on the way.
        let sizes = [7, 9, 700, 1536, 1537, 3000, 10_000, 30_000, 50_000, 80_000];
        let errors = sizes.map(|size| {
            let rows = rows((0..size + size / 8).map(|n| size * 1000 + n % size));
            let printed = by_every_route(&rows, "approx-distinct");
            printed[0]["key\t".len()..].to_str().unwrap().parse::<f64>().unwrap() / f64::from(size)
                - 1.0
        });
        assert!(errors.iter().all(|error| error.abs() < 3.0 * 0.008), "{errors:?}");
        let mean_square = errors[5..].iter().map(|error| error * error).sum::<f64>() / 5.0;
        assert!(mean_square.sqrt() < 1.5 * 0.008, "{errors:?}");
    }
}
