//! `tabmill merge`.

use std::collections::HashSet;
use std::path::{self, PathBuf};

use clap::{Args, ValueHint};
use tabmill_launcher::{Error, Result};
use tabmill_query::{Query, Storage, StoredJob};

use super::inputs::Inputs;
use super::job::{fit, writing};
use super::sql::failure;
use super::workflow::{MERGED, Runner};
use crate::launch::{Launch, Sequence};

/// Finish the partials that jobs have stored with --partial
#[derive(Args)]
#[command(after_help = "Example:
  tabmill count --key origin --partial -o days/01 flights-01.csv
  tabmill count --key origin --partial -o days/02 flights-02.csv
  tabmill merge days")]
pub struct MergeCommand {
    /// Folders of partials, folders of those, or globs
    #[arg(value_name = "DIR", required = true, value_hint = ValueHint::DirPath)]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    launch: Launch,
}

impl MergeCommand {
    pub fn execute(self) -> Result<()> {
        let Self { folders, launch } = self;
        let inputs = Inputs::new(&launch, None)?;
        inputs.unite(MERGED, &folders)?;
        let stored = stored_job(&inputs)?;
        if let StoredJob::Query(recipe) = &stored {
            let workflow = tabmill_sql::plan_merge(recipe, &inputs, launch.setting(&inputs.blank)?)
                .map_err(failure)?;
            return Runner::new(&launch, &inputs, Some(&stored)).run(workflow, 0);
        }
        let (query, labels) = stored.shorthand().expect("it is not a query");
        let (query, job) =
            (Query::Merge { header: stored.header(), job: query.into() }, inputs.job(&[MERGED])?);
        let writes = writing(&launch, &job, &labels, Some(stored))?;
        Sequence::start(&launch, 0).finish(&fit(query, job, writes, &launch)?, labels, None)
    }
}

/// The job that the first file is of. The mappers hold every other file to it.
fn stored_job(inputs: &Inputs<'_>) -> Result<StoredJob> {
    let (files, mut seen) = (inputs.list(MERGED)?, HashSet::new());
    let identity = |name: &str| {
        std::fs::canonicalize(name).or_else(|_| path::absolute(name)).unwrap_or_default()
    };
    if let Some(file) = files.iter().find(|file| !seen.insert(identity(&file.name))) {
        return Err(Error::Usage(format!("{} is named twice, and would count twice", file.name)));
    }
    let nothing = || Error::Failed("there are no partials to merge: every file is empty".into());
    Ok(StoredJob::read(inputs.open(files.iter().find(|file| file.size > 0).ok_or_else(nothing)?)?)?)
}
