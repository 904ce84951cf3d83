//! `tabmill query`.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use tabmill::engine::Encoding;
use tabmill::rows::RowOptions;
use tabmill_launcher::{Error, Result};
use tabmill_query::Setting;
use tabmill_sql::{LONGEST_QUERY, QueryFailure};

use super::inputs::Inputs;
use super::workflow::Runner;
use crate::launch::Launch;

/// Run a SELECT over files, in DuckDB's spelling. The row options hold for all its tables
#[derive(Args)]
#[command(after_help = "Example:
  tabmill query \"SELECT origin, count(*), avg(arr_delay) FROM 'flights.csv'
                 GROUP BY origin\"")]
pub struct Sql {
    /// The query. FROM 'path' reads a file, a folder or a glob, and '-' stdin
    #[arg(value_name = "SQL", required_unless_present = "file")]
    text: Option<String>,
    /// Read the query from this file
    #[arg(long, short, value_name = "FILE", conflicts_with = "text", value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
    /// Decode the input from this encoding, such as windows-1252 or shift_jis
    #[arg(long, value_name = "LABEL")]
    encoding: Option<Encoding>,
    #[command(flatten)]
    rows: RowOptions,
    #[command(flatten)]
    launch: Launch,
}

impl Sql {
    pub fn execute(self) -> Result<()> {
        let Self { text, file, encoding, mut rows, launch } = self;
        rows.lookup.iter_mut().for_each(|file| file.share_encoding(encoding));
        let mut text = text.unwrap_or_default();
        if let Some(path) = file {
            // A few bytes more than the limit are enough to be refused.
            let mut bytes = Vec::new();
            let read = File::open(&path)
                .and_then(|file| file.take(LONGEST_QUERY as u64 + 4).read_to_end(&mut bytes));
            read.map_err(|cause| Error::Io {
                action: format!("cannot read {}", path.display()),
                cause,
            })?;
            let not_utf8 = |_| Error::Usage(format!("{} is not UTF-8; save it so", path.display()));
            text = if bytes.len() > LONGEST_QUERY {
                " ".repeat(bytes.len())
            } else {
                String::from_utf8(bytes).map_err(not_utf8)?
            };
        }
        let inputs = Inputs::new(&launch, encoding)?;
        let (text, setting) = (text.trim_start_matches('\u{feff}'), launch.setting(&inputs.blank)?);
        let plan = |outgrown| {
            tabmill_sql::plan(text, &inputs, &rows, Setting { outgrown, ..setting.clone() })
                .map_err(failure)
        };
        Runner::new(&launch, &inputs, None).run_replanning(plan, rows.max_bad)
    }
}

pub fn failure(failure: QueryFailure) -> Error {
    match failure {
        QueryFailure::Refused(text) => Error::Usage(text),
        QueryFailure::Input(error) => error.into(),
    }
}
