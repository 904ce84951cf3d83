//! A job's result on stdout: plain TSV for a program, a table for a person.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::{fs, mem};

use tabmill::Fields;
use tabmill_launcher::Event;
use tabmill_query::Labels;

use super::Monitor;
use super::alike::AlikeKeys;
use super::table::Table;

/// Takes a job's result. Nothing is printed for a job that fails before it has one.
pub struct Printer<'a> {
    form: Form,
    /// The header line, until it has been printed.
    header: Option<Vec<u8>>,
    alike: AlikeKeys,
    monitor: &'a Monitor,
    /// Whether the progress bar must go before the result may reach its terminal.
    bar_is_in_the_way: bool,
}

enum Form {
    Plain(Stdout),
    Table(Table<BufWriter<Stdout>>),
}

impl<'a> Printer<'a> {
    pub fn new(labels: Labels, print_header: bool, monitor: &'a Monitor) -> Self {
        let out = io::stdout();
        let header = (print_header && !out.is_terminal()).then(|| header_line(&labels.names));
        let goes_to_file = fs::metadata("/dev/stdout").is_ok_and(|target| target.is_file());
        let alike = AlikeKeys::new(labels.key_columns);
        let form = if out.is_terminal() {
            let (_, width) = console::Term::stdout().size();
            Form::Table(Table::new(BufWriter::new(out), labels, width.into()))
        } else {
            Form::Plain(out)
        };
        Self { form, header, alike, monitor, bar_is_in_the_way: !goes_to_file }
    }

    /// Prints what is still held back, such as the header of an empty result.
    pub fn finish(mut self) -> io::Result<()> {
        self.begin()?;
        match self.form {
            Form::Plain(mut out) => out.flush()?,
            Form::Table(table) => table.finish()?,
        }
        if let Some(note) = self.alike.note() {
            self.monitor.show(Event::Note(&note));
        }
        Ok(())
    }

    fn print(&mut self, bytes: &[u8]) -> io::Result<()> {
        match &mut self.form {
            Form::Plain(out) => out.write_all(bytes),
            Form::Table(table) => table.push(bytes),
        }
    }

    fn begin(&mut self) -> io::Result<()> {
        if mem::take(&mut self.bar_is_in_the_way) {
            self.monitor.clear();
        }
        self.header.take().map_or(Ok(()), |header| self.print(&header))
    }
}

/// A name comes from the input's header, and so may hold what would end a field or the line.
fn header_line(names: &[String]) -> Vec<u8> {
    let mut line = Fields::default();
    line.join(names).expect("any string can be written");
    [line.as_bytes(), b"\n"].concat()
}

impl Write for Printer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.begin()?;
        self.alike.see(bytes);
        self.print(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.form {
            Form::Plain(out) => out.flush(),
            Form::Table(_) => Ok(()),
        }
    }
}
