//! Shell completions and man pages, made from the definitions that parse the command lines.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Command, ValueHint};
use clap_complete::Shell;
use tabmill_launcher::{Error, Result};

use crate::tasks;

/// Print shell completions for tabmill and every ready-made task
#[derive(Args)]
#[command(after_help = "Example:\n  source <(tabmill completions bash)")]
pub struct Completions {
    shell: Shell,
    /// Write one file for each executable into this folder instead
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    into: Option<PathBuf>,
}

impl Completions {
    pub fn execute(self, tabmill: Command) -> Result<()> {
        let mut scripts = Vec::new();
        for mut command in executables(tabmill) {
            let name = command.get_name().to_owned();
            match &self.into {
                Some(folder) => fill(folder, || {
                    clap_complete::generate_to(self.shell, &mut command, name, folder).map(drop)
                })?,
                None => clap_complete::generate(self.shell, &mut command, name, &mut scripts),
            }
        }
        io::stdout().write_all(&scripts).map_err(Error::Write)
    }
}

/// Write man pages for tabmill and every ready-made task
#[derive(Args)]
#[command(after_help = "Example:\n  tabmill man ~/.local/share/man/man1")]
pub struct Man {
    /// The folder for the pages
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
}

impl Man {
    pub fn execute(self, tabmill: Command) -> Result<()> {
        let write = |command| clap_mangen::generate_to(command, &self.folder);
        fill(&self.folder, || executables(tabmill).try_for_each(write))
    }
}

fn executables(tabmill: Command) -> impl Iterator<Item = Command> {
    std::iter::once(tabmill).chain(tasks::ALL.iter().map(|task| (task.command_line)()))
}

/// Makes the folder, and lets `write` put files in it.
fn fill(folder: &Path, write: impl FnOnce() -> io::Result<()>) -> Result<()> {
    let written = fs::create_dir_all(folder).and_then(|()| write());
    written.map_err(|cause| Error::Io {
        action: format!("cannot write to {}", folder.display()),
        cause,
    })
}
