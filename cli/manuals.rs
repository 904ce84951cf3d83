//! Shell completions and man pages, made from the definitions that parse the command lines.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, CommandFactory, ValueHint};
use clap_complete::Shell;
use tabmill_launcher::{Error, Result};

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
    pub fn execute(self) -> Result<()> {
        let mut scripts = Vec::new();
        for mut command in executables() {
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
    pub fn execute(self) -> Result<()> {
        let write = |command| clap_mangen::generate_to(command, &self.folder);
        fill(&self.folder, || executables().try_for_each(write))
    }
}

fn executables() -> impl Iterator<Item = clap::Command> {
    std::iter::once(crate::Command::command()).chain(crate::tasks::command_lines())
}

/// Makes the folder, and lets `write` put files in it.
fn fill(folder: &Path, write: impl FnOnce() -> io::Result<()>) -> Result<()> {
    let written = fs::create_dir_all(folder).and_then(|()| write());
    written.map_err(|cause| Error::Io {
        action: format!("cannot write to {}", folder.display()),
        cause,
    })
}
