//! The ready-made jobs: [`flags`] become a query, [`job`] fits its plan into a job for either
//! engine, and [`stage`] runs that plan as a mapper or a reducer.

mod flags;
mod job;
mod stage;
mod tables;

use clap::Subcommand;
use tabmill_launcher::Result;

pub use self::stage::{SHIPPED, Shipped};

// Only the chosen job's options are defined, which saves start-up time.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum ReadyMade {
    /// Count words
    Wordcount(flags::Wordcount),
    /// Count the matches of a regular expression
    Regex(flags::Regex),
    /// Count the namespaces that C# sources use
    Namespaces(flags::Namespaces),
    /// Count rows, in all or by key
    Count(flags::Count),
    /// Compute statistics of columns, in all or by key
    Stats(flags::Stats),
    /// Print chosen columns of each row
    Select(flags::Select),
}

impl ReadyMade {
    pub fn execute(self) -> Result<()> {
        let (query, common) = match self {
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
