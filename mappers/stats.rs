//! `stats-mapper`: prints mergeable partial statistics per key.

use std::process::ExitCode;

use clap::Parser;
use tabmill::stats::{StatList, Summaries};
use tabmill::{Columns, Input, Output, Result, RowOptions, Task};

/// Prints partial statistics per key, which stats-reducer finishes
#[derive(Clone, Parser)]
#[command(name = "stats-mapper", version)]
#[command(
    after_help = "Example: stats-mapper --key origin --value distance flights.csv | LC_ALL=C sort | stats-reducer"
)]
pub struct StatsMapper {
    /// The columns to group by. Without it, all rows go under `total`
    #[arg(long, value_name = "COLS")]
    pub key: Option<Columns>,

    /// The columns to compute statistics of
    #[arg(long, value_name = "COLS")]
    pub value: Columns,

    /// Any of count sum min max mean variance stddev median pNN distinct missing approx-pNN approx-distinct
    #[arg(long, value_name = "LIST", default_value_t)]
    pub stats: StatList,

    /// Print the partials so far whenever they fill this much memory
    #[arg(long, value_name = "SIZE", default_value = "64M", value_parser = tabmill::parse_size)]
    memory: usize,

    /// How rows are read.
    #[command(flatten)]
    pub rows: RowOptions,
}

impl Task for StatsMapper {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        let columns = self.key.unwrap_or_default().and(&self.value);
        let mut summaries =
            Summaries::new(self.stats, self.value.len(), &self.rows.numbers, self.memory);
        input.row_batches(&self.rows, &columns, out, |rows, out| summaries.add_all(rows, out))?;
        summaries.flush(out)
    }
}

fn main() -> ExitCode {
    tabmill::main::<StatsMapper>()
}
