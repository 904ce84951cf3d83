//! A job's result on stdout: plain TSV for a program, a table for a person.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::{fs, mem};

use tabmill::Fields;
use tabmill_launcher::Event;
use tabmill_query::{Labels, Recoder};

use super::alike::AlikeKeys;
use super::table::ScreenTable;
use super::{ProgressView, harmless};

/// Takes a job's result. Nothing is printed for a job that fails before it has one.
pub struct Printer<'a> {
    form: Rendering,
    /// The header line, until it has been printed.
    header: Option<Vec<u8>>,
    alike: AlikeKeys,
    monitor: &'a ProgressView,
    /// Whether the progress bar must go before the result may reach its terminal.
    bar_is_in_the_way: bool,
}

enum Rendering {
    Plain(Stdout),
    Table(ScreenTable<BufWriter<Stdout>>),
    /// With the start of a line that has not ended yet.
    Recoded(Recoder, Vec<u8>),
}

impl<'a> Printer<'a> {
    pub fn new(labels: Labels, print_header: bool, monitor: &'a ProgressView) -> Self {
        let out = io::stdout();
        let header = (print_header && !out.is_terminal()).then(|| header_line(&labels.names));
        let goes_to_file = fs::metadata("/dev/stdout").is_ok_and(|target| target.is_file());
        let alike = AlikeKeys::new(labels.key_columns);
        let form = if out.is_terminal() {
            let (_, width) = console::Term::stdout().size();
            Rendering::Table(ScreenTable::new(BufWriter::new(out), labels, width.into()))
        } else {
            Rendering::Plain(out)
        };
        Self { form, header, alike, monitor, bar_is_in_the_way: !goes_to_file }
    }

    /// Prints in another format, on a terminal too.
    pub fn recoding(recoder: Recoder, labels: Labels, monitor: &'a ProgressView) -> Self {
        let header = Some(recoder.header());
        Self {
            form: Rendering::Recoded(recoder, Vec::new()),
            header,
            ..Self::new(labels, false, monitor)
        }
    }

    /// Prints what is still held back, such as the header of an empty result.
    pub fn finish(mut self) -> io::Result<()> {
        self.begin()?;
        match self.form {
            Rendering::Plain(mut out) => out.flush()?,
            Rendering::Table(table) => table.finish()?,
            Rendering::Recoded(..) => io::stdout().flush()?,
        }
        if let Some(note) = self.alike.note() {
            self.monitor.show(Event::Note(&note));
        }
        Ok(())
    }

    fn print(&mut self, bytes: &[u8]) -> io::Result<()> {
        match &mut self.form {
            Rendering::Plain(out) => out.write_all(bytes),
            Rendering::Table(table) => table.push(bytes),
            Rendering::Recoded(recoder, unfinished) => {
                let end = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
                let mut recoded = Vec::with_capacity(2 * bytes.len());
                if end > 0 {
                    unfinished.extend(&bytes[..end]);
                    recoder
                        .recode(unfinished, &mut recoded)
                        .map_err(|error| io::Error::other(error.to_string()))?;
                    unfinished.clear();
                }
                unfinished.extend(&bytes[end..]);
                print_as_text(&recoded)
            }
        }
    }

    fn begin(&mut self) -> io::Result<()> {
        if mem::take(&mut self.bar_is_in_the_way) {
            self.monitor.clear();
        }
        self.header.take().map_or(Ok(()), |header| print_as_text(&header))
    }
}

/// Prints whole lines, which cannot drive a terminal.
fn print_as_text(lines: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if !out.is_terminal() {
        return out.write_all(lines);
    }
    lines
        .split_inclusive(|&byte| byte == b'\n')
        .try_for_each(|line| writeln!(out, "{}", harmless(&line[..line.len() - 1])))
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
            Rendering::Plain(out) => out.flush(),
            Rendering::Table(_) | Rendering::Recoded(..) => Ok(()),
        }
    }
}
