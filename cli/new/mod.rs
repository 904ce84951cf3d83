//! `tabmill new`: a Cargo project for a task of one's own.

mod template;
mod vendor;

use std::path::Path;
use std::{fs, io};

use clap::Args;
use tabmill_launcher::{Error, Result};

use self::template::{MINIMAL, ProjectFile, Template};

/// Start a task of your own: a Cargo project with a test and a README
#[derive(Args)]
#[command(after_help = "Examples:
  tabmill new lengths
  tabmill new my-count --from wordcount
  tabmill new visits --from sessions")]
pub struct New {
    /// The name of the new folder, and of the executable
    #[arg(value_parser = project_name)]
    name: String,
    /// Copy this ready-made task, or `sessions` (secondary sort) or `tfidf` (two jobs); `-mapper` or `-reducer` may be left off, and `stats` is the mapper
    #[arg(long, value_name = "TASK", value_parser = template::parser())]
    from: Option<Template>,
}

impl New {
    pub fn execute(self) -> Result<()> {
        let Self { name, from } = self;
        let mut files = from.unwrap_or(MINIMAL).files(&name);
        files.extend(vendor::files());

        let folder = Path::new(&name);
        let failed = |cause: io::Error| match cause.kind() {
            io::ErrorKind::AlreadyExists => {
                Error::Failed(format!("{name} already exists; choose another name"))
            }
            _ => Error::Io { action: format!("cannot create {name}"), cause },
        };
        fs::create_dir(folder).map_err(failed)?;
        if let Err(cause) = write_all(folder, files) {
            // Half a project would only stand in the way of another try.
            let _ = fs::remove_dir_all(folder);
            return Err(failed(cause));
        }

        let origin = from.map(|template| format!(", a copy of {}", template.name));
        let origin = origin.unwrap_or_default();
        eprintln!("Created {name}{origin}. Its README.md says how to run it. First:");
        eprintln!("  cd {name} && cargo test");
        Ok(())
    }
}

fn write_all(folder: &Path, files: Vec<ProjectFile>) -> io::Result<()> {
    files.into_iter().try_for_each(|(path, contents)| {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, contents)
    })
}

/// Takes a name that suits a folder, a Cargo package and Hadoop's `-files` alike.
fn project_name(name: &str) -> Result<String, &'static str> {
    const TAKEN: [&str; 6] =
        ["tabmill", "tabmill-launcher", "build", "deps", "examples", "incremental"];
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(is_allowed) {
        Err("start with a letter, and use only ASCII letters, digits, `-` and `_`")
    } else if name.len() > 64 {
        Err("use at most 64 characters")
    } else if TAKEN.iter().any(|taken| taken.eq_ignore_ascii_case(name)) {
        Err("Cargo needs that name for something else; choose another")
    } else {
        Ok(name.to_owned())
    }
}
