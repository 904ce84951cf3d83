//! `stats-reducer`: prints `key TAB stat TAB stat…`.

use std::process::ExitCode;

use clap::Parser;
use tabmill::options::GroupOptions;
use tabmill::rows::NumberFormat;
use tabmill::stats::{FigureOptions, StatList, Summarizer};
use tabmill::{Input, Output, Result, Task, Top};

/// Prints statistics per key, from numbers or from the partials of stats-mapper
#[derive(Clone, Parser)]
#[command(name = "stats-reducer", version)]
#[command(
    after_help = "Example: printf 'horse\\t1.5,2.25,3\\n' |\n  stats-reducer --list --stats sum --decimals 2"
)]
pub struct StatsReducer {
    /// The statistics [default: those of the partials, or count,sum,min,max,mean]
    #[arg(long, value_name = "LIST")]
    pub stats: Option<StatList>,

    /// A value is comma-separated numbers
    #[arg(long, conflicts_with = "decimal_comma")]
    pub list: bool,

    /// Print partials, as a combiner must
    #[arg(long, conflicts_with = "top")]
    pub combiner: bool,

    /// Merge partials even if their columns have different names
    #[arg(long)]
    pub ignore_names: bool,

    /// How the statistics are rounded and ranked.
    #[command(flatten)]
    pub figures: FigureOptions,

    /// How numbers are spelled.
    #[command(flatten)]
    pub numbers: NumberFormat,

    /// How keys are found.
    #[command(flatten)]
    pub grouping: GroupOptions,
}

impl Task for StatsReducer {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        let FigureOptions { decimals, top, by } = self.figures;
        let mut summarizer = Summarizer::new(self.stats, self.list, self.numbers)
            .ranking_by(by)
            .ignoring_names(self.ignore_names);
        if self.combiner {
            return input
                .groups(&self.grouping, out, |_, values, out| summarizer.combine(values, out));
        }
        out.job().refuse_as_combiner("stats-reducer", "add --combiner to it there")?;
        let Some(n) = top else {
            return input.groups(&self.grouping, out, |key, values, out| {
                out.pair(key, summarizer.summarize(values)?.figures(decimals))
            });
        };
        out.job().require_all_records("--top")?;
        let mut top = Top::within(n, out.budget());
        input.groups(&self.grouping, out, |key, values, _| {
            let summary = summarizer.summarize(values)?;
            top.offer(key, summary.score(), summary.figures(decimals));
            Ok(())
        })?;
        top.write(out)
    }
}

fn main() -> ExitCode {
    tabmill::main::<StatsReducer>()
}
