//! A map-only job whose input lists files: prints `path TAB lines TAB words TAB bytes` for each.
//!
//! The mapper opens the files itself, so their bytes never pass through Java. Each path must be
//! there on every node: shipped with `-files`, or on a shared disk.

use std::process::ExitCode;

fn main() -> ExitCode {
    tabmill::map_lines(|path, out| {
        if path.is_empty() {
            return Ok(());
        }
        out.status(format_args!("reading {path}"));
        let extent = out.job().side_file(path.to_str()?)?.measure()?;
        out.counter("Files", "Opened", 1);
        out.pair(path, (extent.lines, extent.words, extent.bytes))
    })
}
