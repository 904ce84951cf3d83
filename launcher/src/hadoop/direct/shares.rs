//! Which mapper reads what. A share is some ranges of files, written as one line.

use std::cmp::Reverse;
use std::ops::Range;

use tabmill::engine::Binary;
use tabmill::engine::streaming::property;

use crate::hadoop::sites::{DEFAULT_MAPS, Sites};
use crate::local::input::{InputFile, LOCAL_BLOCK, Split};

/// A mapper reads this in about the time that its JVM takes to start.
const LARGEST: u64 = 1 << 30;
/// Less is not worth a mapper, even one that would otherwise be idle.
const SMALLEST: u64 = 16 << 20;
/// What a mapper could read in the time that it takes to open a file.
const COST_OF_A_FILE: u64 = 256 << 10;

/// The records that start in a range of a file.
#[derive(Debug, PartialEq)]
pub struct Stretch {
    pub uri: String,
    /// The file's size when it was listed.
    pub size: u64,
    pub range: Range<u64>,
}

pub type MapperShare = Vec<Stretch>;

/// Shares of about equal work, in the order of the input.
pub fn even(files: &[InputFile], whole_files: bool, sites: &Sites) -> Vec<MapperShare> {
    let size = |file: &InputFile| file.size().unwrap_or(0);
    let total: u64 = files.iter().map(|file| density(file) * size(file) + COST_OF_A_FILE).sum();
    let slots = sites.number("mapreduce.local.map.tasks.maximum").unwrap_or(0);
    let wanted = sites.number(property::MAPS).unwrap_or(DEFAULT_MAPS).max(slots);
    let mappers = wanted.min(total / SMALLEST).max(total.div_ceil(LARGEST));
    let limits = [property::BLOCK_SIZE, property::MAX_SPLIT].map(|name| sites.number(name));
    let share = limits.into_iter().flatten().fold(total.div_ceil(mappers), u64::min);
    let share = share.max(least_split(sites));

    let (mut shares, mut filled) = (Vec::<MapperShare>::new(), 0);
    for file in files {
        let step = (share / density(file)).max(least_split(sites));
        for stretch in cut(file, (!whole_files).then_some(step)) {
            let work = density(file) * (stretch.range.end - stretch.range.start) + COST_OF_A_FILE;
            filled += work;
            match shares.last_mut() {
                Some(last) if !Split::is_cut(filled, share) => last.push(stretch),
                _ => {
                    shares.push(vec![stretch]);
                    filled = work;
                }
            }
        }
    }
    shares
}

/// The splits that Hadoop would make, in the order in which it would number them.
pub fn hadoops_splits(files: &[InputFile], whole_files: bool, sites: &Sites) -> Vec<MapperShare> {
    let maps = match sites.get(property::FRAMEWORK) {
        None | Some("local") => 1,
        Some(_) => sites.number(property::MAPS).unwrap_or(DEFAULT_MAPS).max(1),
    };
    let goal = files.iter().filter_map(InputFile::size).sum::<u64>() / maps;
    let local_block = sites.number(property::BLOCK_SIZE).unwrap_or(LOCAL_BLOCK);
    let splits = files.iter().flat_map(|file| {
        let step = goal.min(file.block_size().unwrap_or(local_block)).max(least_split(sites));
        cut(file, (!whole_files).then_some(step))
    });
    let mut splits: Vec<_> = splits.collect();
    splits.sort_by_key(|split| Reverse(split.range.end - split.range.start));
    splits.into_iter().map(|split| vec![split]).collect()
}

fn least_split(sites: &Sites) -> u64 {
    sites.number(property::MIN_SPLIT).unwrap_or(0).max(1)
}

/// About how many bytes of text a stored byte is.
fn density(file: &InputFile) -> u64 {
    if file.codec.is_some() || file.is_named_parquet() { Binary::USUAL_COMPRESSION } else { 1 }
}

/// Only a file's name is looked at here. Its mappers see whether it can indeed be cut.
fn cut(file: &InputFile, step: Option<u64>) -> Vec<Stretch> {
    let step = step.filter(|_| file.is_seekable() || file.is_bzip2()).unwrap_or(u64::MAX);
    let (uri, size) = (file.uri(), file.size().unwrap_or(0));
    let splits = Split::by_size(file, step, 0).into_iter();
    splits.map(|split| Stretch { uri: uri.clone(), size, range: split.range }).collect()
}

/// One line for each share. Hadoop numbers its mappers by the size of their splits, ties as given,
/// so lines that are to `keep_order` are made equally long.
pub fn list(shares: &[MapperShare], keep_order: bool) -> String {
    let word = |Stretch { uri, size, range }: &Stretch| {
        let uri: String = form_urlencoded::byte_serialize(uri.as_bytes()).collect();
        format!("{},{},{size},{uri} ", range.start, range.end)
    };
    let lines: Vec<String> = shares.iter().map(|share| share.iter().map(word).collect()).collect();
    let width = lines.iter().map(String::len).max().filter(|_| keep_order).unwrap_or(0);
    let padded = lines
        .iter()
        .map(|line| line.clone() + &" ".repeat(width.saturating_sub(line.len())) + "\n");
    // The first split is a byte short of its line.
    std::iter::once(" ".to_owned()).chain(padded).collect()
}

/// Reads a line of a [`list`].
pub fn parse(line: &str) -> Option<MapperShare> {
    let stretch = |word: &str| {
        let mut parts = word.split(',');
        let mut number = || parts.next()?.parse::<u64>().ok();
        let (range, size) = (number()?..number()?, number()?);
        let (uri, _) = form_urlencoded::parse(parts.next()?.as_bytes()).next()?;
        Some(Stretch { uri: uri.into_owned(), size, range })
    };
    line.split_whitespace().map(stretch).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Job;
    use crate::local::input::{Decoding, Finder};

    const MIB: u64 = 1 << 20;

    /// The number of stretches in each share of so many files, of this size and suffix.
    fn shares_of(count: usize, size: u64, suffix: &str, job: &Job) -> Vec<usize> {
        let folder = tempfile::tempdir().unwrap();
        for number in 0..count {
            let path = folder.path().join(format!("a, {number}{suffix}"));
            std::fs::File::create(path).unwrap().set_len(size).unwrap();
        }
        let finder = Finder::new(Decoding::new(0, 1, None));
        let files = finder.list(&[folder.path().into()], &mut |_| true).unwrap();
        let shares = even(&files, job.whole_files, &Sites::new(None, job));
        let read: Vec<_> = list(&shares, true).lines().map(|line| parse(line).unwrap()).collect();
        assert_eq!(read, shares);
        let lengths =
            shares.iter().flatten().map(|stretch| stretch.range.end - stretch.range.start);
        assert_eq!(lengths.sum::<u64>(), count as u64 * size);
        shares.iter().map(Vec::len).collect()
    }

    #[test]
    fn a_mapper_gets_enough_to_outweigh_its_start() {
        let job = Job::new();
        assert_eq!(shares_of(3, MIB, "", &job), [3]);
        assert_eq!(shares_of(1, 500 * MIB, "", &job), [1, 1]);
        assert_eq!(shares_of(1, 5000 * MIB, "", &job), [1; 5]);
        assert_eq!(shares_of(1000, 1, "", &job), [550, 450]);
        assert_eq!(shares_of(2, 5000 * MIB, ".gz", &job), [1, 1]);
        assert_eq!(shares_of(1, 500 * MIB, "", &job.clone().set(property::MAPS, "8")), [1; 8]);
        assert_eq!(shares_of(1, 500 * MIB, "", &Job { whole_files: true, ..job }), [1]);
    }
}
