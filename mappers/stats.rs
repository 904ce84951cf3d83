//! `stats-mapper`: prints mergeable partial statistics per key.

use std::process::ExitCode;

use clap::Parser;
use tabmill::rows::RowOptions;
use tabmill::stats::{StatOptions, Summaries};
use tabmill::{Input, Output, Result, Task};

/// Prints partial statistics per key, which stats-reducer finishes
#[derive(Clone, Parser)]
#[command(name = "stats-mapper", version)]
#[command(
    after_help = "Example: stats-mapper --key origin --value distance flights.csv |\n  LC_ALL=C sort | stats-reducer"
)]
pub struct StatsMapper {
    /// What is computed.
    #[command(flatten)]
    pub wanted: StatOptions,

    /// Print the partials so far whenever they fill this much memory
    #[arg(long, value_name = "SIZE", default_value = "64M", value_parser = tabmill::options::parse_size)]
    pub memory: usize,

    /// How rows are read.
    #[command(flatten)]
    pub rows: RowOptions,
}

impl Task for StatsMapper {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        let StatOptions { key, value, stats } = self.wanted;
        let columns = key.unwrap_or_default().and(&value);
        let wanted = value.iter().map(|column| (column, &stats));
        let mut summaries = Summaries::new(wanted, &self.rows.numbers, self.memory);
        input.row_batches(&self.rows, &columns, out, |rows, out| summaries.add_all(rows, out))?;
        summaries.flush(out)
    }
}

fn main() -> ExitCode {
    tabmill::main::<StatsMapper>()
}
