//! Lays tab-separated lines out as an aligned table, with bars beside a ranking.

use std::io::{self, Write};
use std::mem;

use console::{measure_text_width as width, style};
use tabmill_query::Labels;

use super::harmless;

/// How many rows are measured before any is printed. Later ones can only widen a column.
const PAGE: usize = 2000;
/// A cell wider than this sticks out, rather than pushing every row's next column away.
const WIDEST_COLUMN: usize = 60;
const LONGEST_BAR: usize = 40;
const GAP: &str = "  ";

type Row = Vec<String>;

pub struct Table<W> {
    out: W,
    labels: Labels,
    screen_width: usize,
    unfinished_line: Vec<u8>,
    page: Vec<Row>,
    columns: Vec<Column>,
    /// The largest value so far in the ranked column, which gets a full bar.
    peak: f64,
}

/// Room for text, or for numbers with their decimal points in line.
#[derive(Clone, Default)]
struct Column {
    has_text: bool,
    widest: usize,
    whole: usize,
    fraction: usize,
}

impl Column {
    fn admit(&mut self, cell: &str) {
        self.widest = self.widest.max(width(cell).min(WIDEST_COLUMN));
        self.has_text |= number(cell).is_none() && !matches!(cell, "" | r"\N" | "NA");
        let (whole, fraction) = at_point(cell);
        self.whole = self.whole.max(whole.len().min(WIDEST_COLUMN));
        self.fraction = self.fraction.max(fraction.len().min(WIDEST_COLUMN));
    }

    fn width(&self) -> usize {
        if self.has_text { self.widest } else { self.widest.max(self.whole + self.fraction) }
    }

    fn pad(&self, cell: &str) -> String {
        let room = " ".repeat(self.width().saturating_sub(width(cell)));
        if self.has_text { format!("{cell}{room}") } else { format!("{room}{cell}") }
    }

    fn pad_value(&self, cell: &str) -> String {
        let after =
            if self.has_text { 0 } else { self.fraction.saturating_sub(at_point(cell).1.len()) };
        self.pad(&format!("{cell}{:after$}", ""))
    }
}

impl<W: Write> Table<W> {
    pub fn new(out: W, mut labels: Labels, screen_width: usize) -> Self {
        labels.names = labels.names.iter().map(|name| harmless(name.as_bytes())).collect();
        let column = |name: &String| Column { widest: width(name), ..Column::default() };
        Self {
            columns: labels.names.iter().map(column).collect(),
            out,
            labels,
            screen_width,
            unfinished_line: Vec::new(),
            page: Vec::new(),
            peak: 0.0,
        }
    }

    /// Takes more of the result, cut anywhere.
    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.unfinished_line.extend(piece);
            if self.unfinished_line.pop_if(|byte| *byte == b'\n').is_some() {
                self.end_row();
            }
            if self.page.len() == PAGE {
                self.print_page()?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        if !self.unfinished_line.is_empty() {
            self.end_row();
        }
        self.print_page()
    }

    fn end_row(&mut self) {
        let line = mem::take(&mut self.unfinished_line);
        let row: Row = line.split(|&byte| byte == b'\t').map(harmless).collect();
        self.columns.resize(self.columns.len().max(row.len()), Column::default());
        for (column, cell) in self.columns.iter_mut().zip(&row) {
            column.admit(cell);
        }
        self.peak = self.peak.max(self.score(&row));
        self.page.push(row);
    }

    fn print_page(&mut self) -> io::Result<()> {
        let names = mem::take(&mut self.labels.names);
        if !names.is_empty() {
            let heading = self.line(&names, Column::pad);
            writeln!(self.out, "{}", style(heading.trim_end()).bold())?;
        }
        for row in mem::take(&mut self.page) {
            let line = self.line(&row, Column::pad_value);
            match self.bar(&row) {
                bar if bar.is_empty() => writeln!(self.out, "{}", line.trim_end())?,
                bar => writeln!(self.out, "{line}{}", style(bar).cyan())?,
            }
        }
        self.out.flush()
    }

    fn line(&self, row: &Row, pad: fn(&Column, &str) -> String) -> String {
        let cells = self.columns.iter().zip(row);
        cells.map(|(column, cell)| pad(column, cell) + GAP).collect()
    }

    fn score(&self, row: &Row) -> f64 {
        let cell = self.labels.ranked_by.and_then(|column| row.get(column));
        cell.and_then(|cell| number(cell)).map_or(0.0, |score| score.max(0.0))
    }

    fn bar(&self, row: &Row) -> String {
        const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
        let used: usize = self.columns.iter().map(|column| column.width() + GAP.len()).sum();
        let room = self.screen_width.saturating_sub(used + 1).min(LONGEST_BAR);
        let eighths = (self.score(row) / self.peak * (room * 8) as f64).ceil() as usize;
        "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
    }
}

fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The parts of a number before its decimal point, and from there on.
fn at_point(cell: &str) -> (&str, &str) {
    cell.split_at(cell.find('.').unwrap_or(cell.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(
        names: &[&str],
        ranked_by: Option<usize>,
        screen_width: usize,
        result: &str,
    ) -> String {
        let names = names.iter().map(|&name| name.into()).collect();
        let mut out = Vec::new();
        let mut table =
            Table::new(&mut out, Labels { names, ranked_by, key_columns: 0 }, screen_width);
        result.as_bytes().chunks(2).for_each(|piece| table.push(piece).unwrap());
        table.finish().unwrap();
        console::strip_ansi_codes(str::from_utf8(&out).unwrap()).into()
    }

    #[test]
    fn aligns_wide_characters_and_decimal_points() {
        let table = render(&["city", "mean"], None, 80, "東京都\t1.25\nOslo\t10\n\x1b\t\\N\n");
        assert_eq!(table, "city     mean\n東京都   1.25\nOslo    10\n\\x1b    \\N\n");
    }

    #[test]
    fn bars_fit_the_screen_and_skip_what_is_not_positive() {
        let table = render(&["k", "n"], Some(1), 12, "a\t8\nb\t3\nc\t-9\n");
        assert_eq!(table, "k   n\na   8  ████\nb   3  █▌\nc  -9\n");
    }
}
