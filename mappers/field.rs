//! `field-mapper`: counts rows by some columns, or prints some columns.

use std::process::ExitCode;

use clap::Parser;
use tabmill::options::CountOptions;
use tabmill::rows::{Columns, RowOptions};
use tabmill::{Counts, Input, Output, Result, Task};

/// Counts rows by key, or prints chosen fields of each row. Columns count from 1, or go by name
#[derive(Clone, Parser)]
#[command(name = "field-mapper", version)]
#[command(
    after_help = "Example: field-mapper --key origin flights.csv |\n  LC_ALL=C sort | count-reducer"
)]
pub struct FieldMapper {
    /// Print `key TAB count` for these columns. Without it, all rows count under `total`
    #[arg(long, value_name = "COLS")]
    pub key: Option<Columns>,

    /// Print `key TAB value…` for each row instead of counting
    #[arg(long, value_name = "COLS")]
    pub value: Option<Columns>,

    /// Print just these fields of each row
    #[arg(long, value_name = "COLS", conflicts_with_all = ["key", "value"])]
    pub select: Option<Columns>,

    /// How rows are added up.
    #[command(flatten)]
    pub counting: CountOptions,

    /// How rows are read.
    #[command(flatten)]
    pub rows: RowOptions,
}

impl Task for FieldMapper {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        if let Some(columns) = self.select {
            return input.rows(&self.rows, &columns, out, |row, out| out.line(row));
        }
        let key = self.key.unwrap_or_default();
        if let Some(value) = self.value {
            return input.rows(&self.rows, &key.and(&value), out, |row, out| {
                let (key, values) = row.split_at(key.len());
                out.pair(key.or_total(), values)
            });
        }
        let mut counts = Counts::new(&self.counting);
        if key.is_empty() {
            let mut total = 0;
            input.row_batches(&self.rows, &key, out, |rows, _| {
                total += rows.iter().len();
                Ok(())
            })?;
            return out.pair("total", total);
        }
        input.row_batches(&self.rows, &key, out, |rows, out| counts.add_rows(rows, out))?;
        counts.flush(out)
    }
}

fn main() -> ExitCode {
    tabmill::main::<FieldMapper>()
}
