//! The ready-made jobs. Each is a mapper's and a reducer's command line: Hadoop runs those, and the
//! local engine calls the tasks that they describe.

mod options;
mod plan;

use clap::{Args, Subcommand};
use tabmill_launcher::Result;

use self::options::Options;
use self::plan::{Common, Plan, Task};
use crate::tasks::{CountReducer, WordcountMapper};
use crate::view::Labels;

#[derive(Subcommand)]
pub enum ReadyMade {
    /// Count words
    #[command(after_help = "Example:\n  tabmill wordcount --lowercase --top 10 books/")]
    Wordcount(Counting<WordcountMapper>),
}

impl ReadyMade {
    pub fn execute(self) -> Result<()> {
        match self {
            Self::Wordcount(job) => job.execute("word"),
        }
    }
}

/// A job that counts what its mapper finds in text.
#[derive(Args)]
pub struct Counting<M: Task> {
    #[command(flatten)]
    mapper: Options<M>,
    #[command(flatten)]
    reducer: Options<CountReducer>,
    #[command(flatten)]
    common: Common,
}

impl<M: Task> Counting<M> {
    fn execute(self, found: &str) -> Result<()> {
        let mut plan = Plan::new(self.common)?;
        let labels = Labels {
            names: vec![found.into(), "count".into()],
            ranked_by: self.reducer.has("top").then_some(1),
        };
        plan.map(self.mapper)?;
        plan.reduce(self.reducer, 1)?;
        plan.execute(labels)
    }
}
