//! Scores horses: each run adds the ratings of its horse, jockey and course, from a side file.

use std::collections::HashMap;
use std::process::ExitCode;

use tabmill::rows::{Columns, NumberFormat, RowOptions};
use tabmill::stats::Summarizer;
use tabmill::{Error, Input, Output, Result, TextBuf};

const KINDS: [&str; 3] = ["horse", "jockey", "course"];

/// Prints `horse TAB rating` three times for each run.
fn map(input: Input, out: &mut Output) -> Result<()> {
    let ratings = read_ratings(out)?;
    let columns = Columns(KINDS.map(String::from).into());
    // Only a file's first split sees its header, so the others are told the columns.
    let options = RowOptions { header: true, columns: Some(columns.clone()), ..Default::default() };
    input.rows(&options, &columns, out, |run, out| {
        for ((kind, ratings), name) in KINDS.iter().zip(&ratings).zip(run.iter()) {
            match ratings.get(name.as_bytes()) {
                Some(rating) => out.pair(run.get(0), rating)?,
                None => out.counter("Unrated", kind, 1),
            }
        }
        Ok(())
    })
}

/// For each of the [`KINDS`], the ratings by name.
fn read_ratings(out: &mut Output) -> Result<[HashMap<TextBuf, TextBuf>; 3]> {
    let mut ratings = KINDS.map(|_| HashMap::new());
    let columns = Columns(["kind", "name", "rating"].map(String::from).into());
    let file = out.job().side_file("ratings.csv")?;
    file.rows(&RowOptions::default(), &columns, out, |row, _| {
        let kind = KINDS.iter().position(|kind| row.get(0) == kind);
        let kind = kind.ok_or_else(|| Error::new(format!("the kind must be one of {KINDS:?}")))?;
        match ratings[kind].insert(row.get(1).to_buf(), row.get(2).to_buf()) {
            Some(_) => Err(Error::new(format!("{:?} is rated twice", row.get(1)))),
            None => Ok(()),
        }
    })?;
    Ok(ratings)
}

/// Adds as exact decimals, since a sum of floats would vary with the order of the values.
fn reduce(input: Input, out: &mut Output) -> Result<()> {
    let sum = "sum".parse().map_err(Error::usage)?;
    let mut summarizer = Summarizer::new(Some(sum), false, NumberFormat::default());
    input.groups(&Default::default(), out, |horse, ratings, out| {
        out.pair(horse, summarizer.summarize(ratings)?.figures(Some(2)))
    })
}

fn main() -> ExitCode {
    tabmill::map_reduce(map, reduce)
}
