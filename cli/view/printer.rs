//! A job's result on stdout: plain TSV for a program, a table for a person.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use super::table::Table;
use super::{Labels, Monitor};

/// Takes a job's result. Nothing is printed for a job that fails before it has one.
pub enum Printer<'a> {
    Plain {
        out: Stdout,
        /// The header line, until it has been printed.
        header: Option<String>,
    },
    Table {
        table: Table<BufWriter<Stdout>>,
        monitor: &'a Monitor,
    },
}

impl<'a> Printer<'a> {
    pub fn new(labels: Labels, print_header: bool, monitor: &'a Monitor) -> Self {
        let out = io::stdout();
        if out.is_terminal() {
            let (_, width) = console::Term::stdout().size();
            let table = Table::new(BufWriter::new(out), labels, width.into());
            Self::Table { table, monitor }
        } else {
            let header = print_header.then(|| labels.names.join("\t") + "\n");
            Self::Plain { out, header }
        }
    }

    /// Prints what is still held back, such as the header of an empty result.
    pub fn finish(mut self) -> io::Result<()> {
        self.make_way()?;
        match self {
            Self::Plain { mut out, .. } => out.flush(),
            Self::Table { table, .. } => table.finish(),
        }
    }

    fn make_way(&mut self) -> io::Result<()> {
        match self {
            Self::Plain { out, header } => {
                out.write_all(header.take().unwrap_or_default().as_bytes())
            }
            Self::Table { monitor, .. } => {
                monitor.clear();
                Ok(())
            }
        }
    }
}

impl Write for Printer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.make_way()?;
        match self {
            Self::Plain { out, .. } => out.write(bytes),
            Self::Table { table, .. } => table.push(bytes).map(|()| bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Plain { out, .. } => out.flush(),
            Self::Table { .. } => Ok(()),
        }
    }
}
