//! `tabmill describe`.

use std::io::{self, IsTerminal};

use clap::Args;
use tabmill::rows::RowOptions;
use tabmill_launcher::{Error, Result};
use tabmill_query::{Description, ResultFormat};

use super::flags::Common;
use super::inputs::Inputs;
use super::workflow::Runner;
use crate::launch::{Sequence, hiding};

/// Print each column's type, missing and distinct counts, range and mean
#[derive(Args)]
#[command(after_help = "Example:\n  tabmill describe flights.csv")]
#[command(mut_args(hiding(&["output", "partial", "reducers"])))]
pub struct Describe {
    #[command(flatten)]
    rows: RowOptions,
    #[command(flatten)]
    common: Common,
}

impl Describe {
    pub fn execute(self) -> Result<()> {
        let Self { rows, common: Common { inputs: paths, encoding, launch } } = self;
        let inputs = Inputs::new(&launch, encoding)?;
        if inputs.blank.output.is_some() {
            return Err(Error::Usage("a description is printed; save it with > FILE".into()));
        }
        inputs.unite("", &paths)?;
        let draws = io::stdout().is_terminal() && launch.to == ResultFormat::Tsv;
        let (description, workflow) =
            Description::plan("", &inputs, &rows, launch.setting(&inputs.blank)?, draws)?;
        let (sequence, mut line) = (Sequence::start(&launch, rows.max_bad), Vec::new());
        let job = Runner::new(&launch, &inputs, None).all_but_last(workflow, &sequence)?;
        sequence.run(&job, &mut line)?;
        if launch.dry_run {
            return Ok(());
        }
        let (heading, lines, labels) = description.finish(&line)?;
        sequence.finish_with(&heading, &lines, labels)
    }
}
