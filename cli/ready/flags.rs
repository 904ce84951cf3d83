//! Each job's command line, and the query that it stands for.

use std::path::PathBuf;

use clap::builder::UnknownArgumentValueParser;
use clap::{Arg, Args, ValueHint};
use tabmill::engine::Encoding;
use tabmill::options::{MatchOptions, TermOptions};
use tabmill::rows::{Columns, RowOptions};
use tabmill::split::WordRules;
use tabmill::stats::{FigureOptions, StatOptions};
use tabmill_launcher::{Error, Result};
use tabmill_query::{Counted, Query};

use crate::launch::Launch;

/// What every ready-made job takes.
#[derive(Args)]
#[command(next_help_heading = None::<&str>)]
pub struct Common {
    /// Files, folders or globs to read; - is stdin
    #[arg(value_name = "INPUT", required = true, value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    /// Decode the input from this encoding, such as windows-1252 or shift_jis
    #[arg(long, value_name = "LABEL")]
    pub encoding: Option<Encoding>,
    #[command(flatten)]
    pub launch: Launch,
}

/// What every job that counts takes.
#[derive(Args)]
struct Counting {
    /// Print only the N largest totals, largest first, ties by key
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Shuffle every occurrence, instead of adding up in the mappers
    #[arg(long)]
    no_combine: bool,
}

impl Counting {
    fn of(self, counted: Counted) -> Query {
        Query::Count { counted, no_combine: self.no_combine, top: self.top }
    }
}

/// Print `word TAB count`. A word is a run of bytes other than space, TAB, LF, CR and FF
#[derive(Args)]
#[command(after_help = "Example:\n  tabmill wordcount --lowercase --top 10 books/")]
pub struct Wordcount {
    #[command(flatten)]
    rules: WordRules,
    #[command(flatten)]
    terms: TermOptions,
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    common: Common,
}

impl Wordcount {
    pub fn query(self) -> (Query, Common) {
        (self.counting.of(Counted::Words(self.rules, self.terms)), self.common)
    }
}

/// Print `match TAB count` for a regular expression. A match never spans lines
#[derive(Args)]
#[command(after_help = "Example:\n  tabmill regex --top 10 '[A-Z][a-z]+' books/")]
pub struct Regex {
    #[command(flatten)]
    search: MatchOptions,
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    common: Common,
}

impl Regex {
    pub fn query(self) -> (Query, Common) {
        (self.counting.of(Counted::Matches(self.search)), self.common)
    }
}

/// Print `namespace TAB count` for the using directives of C# sources
#[derive(Args)]
#[command(after_help = "Example:\n  tabmill namespaces --top 10 'src/*.cs'")]
pub struct Namespaces {
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    common: Common,
}

impl Namespaces {
    pub fn query(self) -> (Query, Common) {
        (self.counting.of(Counted::Namespaces), self.common)
    }
}

/// Count rows, in all or by key. Columns count from 1, or go by name
#[derive(Args)]
#[command(after_help = "Example:\n  tabmill count --key origin,dest --top 10 flights.csv")]
#[command(args([only_in("stats", "value"), only_in("select", "select")]))]
pub struct CountCommand {
    /// The columns to count by. Without it, all rows count under `total`
    #[arg(long, value_name = "COLS")]
    key: Option<Columns>,
    #[command(flatten)]
    counting: Counting,
    #[command(flatten)]
    rows: RowOptions,
    #[command(flatten)]
    common: Common,
}

impl CountCommand {
    pub fn query(self) -> (Query, Common) {
        let counted = Counted::Rows { rows: self.rows, key: self.key.unwrap_or_default() };
        (self.counting.of(counted), self.common)
    }
}

/// Compute statistics of columns, in all or by key. Columns count from 1, or go by name
#[derive(Args)]
#[command(
    after_help = "Example:\n  tabmill stats --key origin --value distance --stats mean,p99 flights.csv"
)]
pub struct Stats {
    #[command(flatten)]
    wanted: StatOptions,
    #[command(flatten)]
    figures: FigureOptions,
    #[command(flatten)]
    rows: RowOptions,
    #[command(flatten)]
    common: Common,
}

impl Stats {
    pub fn query(self) -> (Query, Common) {
        let Self { wanted, figures, rows, common } = self;
        (Query::Statistics { rows, wanted, figures }, common)
    }
}

/// Print chosen columns of each row. Columns count from 1, or go by name
#[derive(Args)]
#[command(
    override_usage = "tabmill select [OPTIONS] <COLS> <INPUT>...",
    after_help = "Example:\n  tabmill select carrier,dest --where 'origin = JFK' flights.csv"
)]
#[command(args([only_in("count", "key"), only_in("stats", "value")]))]
pub struct Select {
    /// The columns, if they are not the first argument
    #[arg(long, value_name = "COLS")]
    select: Option<Columns>,
    #[command(flatten)]
    rows: RowOptions,
    #[command(flatten)]
    common: Common,
}

impl Select {
    pub fn query(self) -> Result<(Query, Common)> {
        let Self { select, rows, mut common } = self;
        let columns = match select {
            Some(columns) => Ok(columns),
            None if common.inputs.len() > 1 => common.inputs.remove(0).to_string_lossy().parse(),
            None => Err("give the columns and then the input"),
        };
        let misuse = |cause| Error::Usage(format!("{cause}: tabmill select COLS INPUT..."));
        Ok((Query::Select { rows, columns: columns.map_err(misuse)? }, common))
    }
}

/// An option of `field-mapper` that belongs to another job, and points there.
fn only_in(job: &str, option: &'static str) -> Arg {
    let suggestion = format!("that is an option of `tabmill {job}`");
    Arg::new(option)
        .long(option)
        .hide(true)
        .value_parser(UnknownArgumentValueParser::suggest(suggestion))
}
