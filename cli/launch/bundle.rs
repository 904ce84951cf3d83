//! Finds the executables to ship.

use std::{env, fs};

use tabmill_launcher::{Error, Program, Result};

use super::Launch;

impl Launch {
    /// One of our own executables. Only Hadoop needs it to exist.
    pub fn ready_made(&self, name: &str) -> Result<Program> {
        let path = match &self.bundle {
            Some(bundle) if bundle.join("bin").is_dir() => bundle.join("bin").join(name),
            Some(folder) => folder.join(name),
            None => {
                let tabmill = env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
                match name {
                    "tabmill" => tabmill,
                    _ => tabmill.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX)),
                }
            }
        };
        if self.on_hadoop() && !path.is_file() {
            return Err(Error::Failed(format!(
                "cannot find {} to ship; name an unpacked bundle with --bundle",
                path.display()
            )));
        }
        Ok(Program::tabmill(path))
    }
}
