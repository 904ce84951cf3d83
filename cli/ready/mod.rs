//! The ready-made jobs. Each is a mapper's and a reducer's command line: Hadoop runs those, and the
//! local engine calls the tasks that they describe.

mod options;
mod plan;
mod rows;

use clap::{Args, Subcommand};
use tabmill_launcher::Result;

use self::options::Options;
use self::plan::{Common, Plan, Task};
use crate::tasks::{CountReducer, NamespaceMapper, RegexMapper, WordcountMapper};
use crate::view::Labels;

// Only the chosen job's options are defined, which saves start-up time. So a doc comment on a
// struct of its options would replace the job's description.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum ReadyMade {
    /// Count words
    #[command(after_help = "Example:\n  tabmill wordcount --lowercase --top 10 books/")]
    Wordcount(Counting<WordcountMapper>),
    /// Count the matches of a regular expression
    #[command(after_help = "Example:\n  tabmill regex --top 10 '[A-Z][a-z]+' books/")]
    Regex(Counting<RegexMapper>),
    /// Count the namespaces that C# sources use
    #[command(after_help = "Example:\n  tabmill namespaces --top 10 'src/*.cs'")]
    Namespaces(Counting<NamespaceMapper>),
    /// Count rows, in all or by key
    #[command(after_help = "Example:\n  tabmill count --key origin,dest --top 10 flights.csv")]
    Count(rows::Count),
    /// Compute statistics of columns, in all or by key
    #[command(
        after_help = "Example:\n  tabmill stats --key origin --value distance --stats mean,p99 flights.csv"
    )]
    Stats(rows::Stats),
    /// Print chosen columns of each row
    #[command(
        override_usage = "tabmill select [OPTIONS] <COLS> <INPUT>...",
        after_help = "Example:\n  tabmill select carrier,dest --where 'origin = JFK' flights.csv"
    )]
    Select(rows::Select),
}

impl ReadyMade {
    pub fn execute(self) -> Result<()> {
        match self {
            Self::Wordcount(job) => job.execute("word"),
            Self::Regex(job) => job.execute("match"),
            Self::Namespaces(job) => job.execute("namespace"),
            Self::Count(job) => job.execute(),
            Self::Stats(job) => job.execute(),
            Self::Select(job) => job.execute(),
        }
    }
}

// A job that counts what its mapper finds in text.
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
