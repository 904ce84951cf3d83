//! `tabmill run`: any programs as tasks, described by Hadoop Streaming's own flags.

use std::num::NonZeroUsize;

use clap::Args;
use tabmill::engine::streaming::SortBy;
use tabmill_launcher::{Job, Result, Runnable};
use tabmill_query::Labels;

use crate::launch::{Launch, Sequence, hiding};
use crate::tasks;

/// Run any programs as a job, with the flags of Hadoop Streaming
#[derive(Args)]
#[command(
    override_usage = "tabmill run -input PATH -mapper CMD [-reducer CMD] [FLAGS] [OPTIONS]",
    after_help = "Hadoop Streaming's flags, with one dash or two:
  -input PATH          Files, folders or globs; - is stdin
  -output DIR          Write part files, and do not print
  -mapper CMD          A command, run without a shell
  -combiner CMD
  -reducer CMD         Also NONE or aggregate
  -numReduceTasks N    0 makes the job map-only
  -files A,B#NAME      Files and folders for the tasks
  -D NAME=VALUE        A Hadoop property
  -cmdenv NAME=VALUE   A variable for the tasks
  -inputformat CLASS
  -partitioner CLASS
With --engine hadoop, all the others too.

Example:
  tabmill run -input logs -output counts -files map.py \\
    -mapper 'python3 map.py' -reducer count-reducer"
)]
#[command(mut_args(hiding(&["print_header", "to", "partial", "stream"])))]
pub struct RunCommand {
    /// The first N fields of the mapper's lines choose the reducer and the group
    #[arg(long, value_name = "N")]
    group_by: Option<NonZeroUsize>,
    /// Order each group by these fields of the line, as in 2n,3r: n is numeric, r is reverse
    #[arg(long, value_name = "FIELDS")]
    sort_by: Option<SortBy>,
    #[command(flatten)]
    launch: Launch,
    #[arg(last = true, hide = true)]
    flags: Vec<String>,
}

impl RunCommand {
    pub fn execute(self) -> Result<()> {
        self.launch.refuse_ready_made_options()?;
        let mut job = self.launch.configure(Job::from_flags(self.flags)?)?;
        if self.group_by.is_some() || self.sort_by.is_some() {
            job = job.group_by(self.group_by.map_or(1, usize::from), self.sort_by.as_ref())?;
        }
        if self.launch.on_hadoop() {
            ship_ready_made_tasks(&mut job, &self.launch)?;
        }
        Sequence::start(&self.launch, 0).finish(&job, Labels::default(), None)
    }
}

/// Lets a command name a ready-made task without listing it in `-files`, as it can locally.
fn ship_ready_made_tasks(job: &mut Job, launch: &Launch) -> Result<()> {
    for task in [&mut job.mapper, &mut job.combiner, &mut job.reducer].into_iter().flatten() {
        let Runnable::Command(command) = task else {
            continue;
        };
        let words = tabmill::engine::command::split(command);
        if let Some((name, arguments)) = words.split_first()
            && tasks::ALL.iter().any(|known| known.name == name)
            && !job.files.iter().any(|entry| entry.rsplit(['/', '#']).next() == Some(name))
        {
            *task = launch.ready_made(name)?.args(arguments).into();
        }
    }
    Ok(())
}
