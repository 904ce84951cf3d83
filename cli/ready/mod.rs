//! The ready-made jobs: [`flags`] become a query, [`job`] fits its plan into a job for either
//! engine, and [`stage`] runs that plan as a mapper or a reducer. [`sql`] makes a [`workflow`] of
//! several such jobs.

mod describe;
mod flags;
mod inputs;
mod job;
mod merge;
mod sql;
mod stage;
mod tables;
mod workflow;

use clap::Subcommand;
use tabmill_launcher::Result;

pub use self::stage::{SHIPPED, Shipped};

// Only the chosen job's options are defined, which saves start-up time.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum ReadyMade {
    /// Run a SQL query over files
    Query(sql::Sql),
    /// Compute statistics of columns, in all or by key
    Stats(flags::Stats),
    /// Count words
    Wordcount(flags::Wordcount),
    /// Count the matches of a regular expression
    Regex(flags::Regex),
    /// Count the namespaces that C# sources use
    Namespaces(flags::Namespaces),
    /// Count rows, in all or by key
    Count(flags::CountCommand),
    /// Print chosen columns of each row
    Select(flags::Select),
    /// Show a table's format, and each column's type and range
    Describe(describe::Describe),
    /// Finish the partials that jobs have stored
    Merge(merge::MergeCommand),
}

impl ReadyMade {
    pub fn execute(self) -> Result<()> {
        let (query, common) = match self {
            Self::Query(sql) => return sql.execute(),
            Self::Describe(describe) => return describe.execute(),
            Self::Merge(merge) => return merge.execute(),
            Self::Wordcount(flags) => flags.query(),
            Self::Regex(flags) => flags.query(),
            Self::Namespaces(flags) => flags.query(),
            Self::Count(flags) => flags.query(),
            Self::Stats(flags) => flags.query(),
            Self::Select(flags) => flags.query()?,
        };
        job::execute(query, common)
    }
}
