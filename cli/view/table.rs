//! Lays tab-separated lines out as an aligned table, with bars beside a ranking.

use std::borrow::Cow;
use std::io::{self, Write};
use std::mem;

use console::{measure_text_width as width, style, truncate_str};
use tabmill_query::Labels;

use super::harmless;

/// How many rows are measured before any is printed. Later ones can only widen a column.
const PAGE: usize = 2000;
/// Text is not cut shorter than this to make room. The line's end is cut instead.
const NARROWEST_TEXT: usize = 12;
/// A number with more decimals than this is shortened, to [`KEPT_DIGITS`] of them.
const MOST_DECIMALS: usize = 8;
const KEPT_DIGITS: usize = 4;
/// Marks every place where something is left out.
const MORE: &str = "…";
const LONGEST_BAR: usize = 40;
const GAP: &str = "  ";

type ScreenRow = Vec<String>;

pub struct ScreenTable<W> {
    out: W,
    labels: Labels,
    screen_width: usize,
    unfinished_line: Vec<u8>,
    page: Vec<ScreenRow>,
    columns: Vec<ScreenColumn>,
    /// The largest value so far in the ranked column, which gets a full bar.
    peak: f64,
    /// Whether anything was left out for want of room.
    is_cut: bool,
}

/// Room for text, or for numbers with their decimal points in line.
#[derive(Clone, Default)]
struct ScreenColumn {
    has_text: bool,
    widest: usize,
    whole: usize,
    fraction: usize,
    /// The most that it may take of the screen.
    limit: usize,
}

impl ScreenColumn {
    fn admit(&mut self, cell: &str) {
        self.widest = self.widest.max(width(cell));
        self.has_text |= number(cell).is_none() && !matches!(cell, "" | r"\N" | "NA");
        let (whole, fraction) = at_point(cell);
        self.whole = self.whole.max(whole.len());
        self.fraction = self.fraction.max(fraction.chars().count());
    }

    fn wanted_width(&self) -> usize {
        if self.has_text { self.widest } else { self.widest.max(self.whole + self.fraction) }
    }

    fn width(&self) -> usize {
        self.wanted_width().min(self.limit)
    }

    fn pad(&self, cell: &str) -> String {
        let cell = cut(cell, self.width());
        let room = " ".repeat(self.width().saturating_sub(width(&cell)));
        if self.has_text { format!("{cell}{room}") } else { format!("{room}{cell}") }
    }

    fn pad_value(&self, cell: &str) -> String {
        if self.has_text || self.wanted_width() > self.limit {
            return self.pad(cell);
        }
        let after = self.fraction - at_point(cell).1.chars().count();
        self.pad(&format!("{cell}{:after$}", ""))
    }
}

impl<W: Write> ScreenTable<W> {
    pub fn new(out: W, mut labels: Labels, screen_width: usize) -> Self {
        labels.names = labels.names.iter().map(|name| harmless(name.as_bytes())).collect();
        let column =
            |name: &String| ScreenColumn { widest: width(name), ..ScreenColumn::default() };
        Self {
            columns: labels.names.iter().map(column).collect(),
            out,
            labels,
            screen_width,
            unfinished_line: Vec::new(),
            page: Vec::new(),
            peak: 0.0,
            is_cut: false,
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
        self.print_page()?;
        if self.is_cut {
            let note = cut("Cut to fit; add `| cat` to see all.", self.screen_width);
            writeln!(self.out, "{}", style(note).dim())?;
        }
        self.out.flush()
    }

    fn end_row(&mut self) {
        let line = mem::take(&mut self.unfinished_line);
        let mut row: ScreenRow = line.split(|&byte| byte == b'\t').map(harmless).collect();
        row.iter_mut().skip(self.labels.key_columns).for_each(shorten);
        self.columns.resize(self.columns.len().max(row.len()), ScreenColumn::default());
        for (column, cell) in self.columns.iter_mut().zip(&row) {
            column.admit(cell);
        }
        self.peak = self.peak.max(self.score(&row));
        self.page.push(row);
    }

    fn print_page(&mut self) -> io::Result<()> {
        self.fit();
        let names = mem::take(&mut self.labels.names);
        if !names.is_empty() {
            let heading = self.line(&names, ScreenColumn::pad);
            writeln!(self.out, "{}", style(heading.trim_end()).bold())?;
        }
        for row in mem::take(&mut self.page) {
            let line = self.line(&row, ScreenColumn::pad_value);
            match self.bar(&row) {
                bar if bar.is_empty() => writeln!(self.out, "{}", line.trim_end())?,
                bar => writeln!(self.out, "{line}{GAP}{}", style(bar).cyan())?,
            }
        }
        self.out.flush()
    }

    /// Narrows the widest columns of text until all fit on the screen, if they can.
    fn fit(&mut self) {
        let screen = self.screen_width;
        for limit in (NARROWEST_TEXT.min(screen)..=screen).rev() {
            for column in &mut self.columns {
                column.limit = if column.has_text { limit } else { screen };
            }
            if self.width() <= screen {
                break;
            }
        }
        self.is_cut |= self.width() > screen
            || self.columns.iter().any(|column| column.width() < column.wanted_width());
    }

    fn width(&self) -> usize {
        let with_gaps = self.columns.iter().map(|column| column.width() + GAP.len());
        with_gaps.sum::<usize>().saturating_sub(GAP.len())
    }

    fn line(&self, row: &ScreenRow, pad: fn(&ScreenColumn, &str) -> String) -> String {
        let cells = self.columns.iter().zip(row).map(|(column, cell)| pad(column, cell));
        cut(&cells.collect::<Vec<_>>().join(GAP), self.screen_width).into_owned()
    }

    fn score(&self, row: &ScreenRow) -> f64 {
        let cell = self.labels.ranked_by.and_then(|column| row.get(column));
        cell.and_then(|cell| number(cell)).map_or(0.0, |score| score.max(0.0))
    }

    fn bar(&self, row: &ScreenRow) -> String {
        const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
        let room = self.screen_width.saturating_sub(self.width() + GAP.len() + 1).min(LONGEST_BAR);
        let eighths = (self.score(row) / self.peak * (room * 8) as f64).ceil() as usize;
        "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
    }
}

fn cut(text: &str, room: usize) -> Cow<'_, str> {
    if width(text) <= room { text.into() } else { truncate_str(text, room, MORE) }
}

/// Leaves off the last decimals of a long number, such as a mean. A small one keeps its first digits.
fn shorten(cell: &mut String) {
    let (whole, fraction) = at_point(cell);
    let decimals = fraction.trim_start_matches('.');
    let is_plain = number(cell).is_some() && decimals.bytes().all(|byte| byte.is_ascii_digit());
    let significant = match whole.trim_start_matches('-') {
        "0" => decimals.trim_start_matches('0'),
        _ => decimals,
    };
    if is_plain && significant.len() > MOST_DECIMALS {
        cell.replace_range(cell.len() - significant.len() + KEPT_DIGITS.., MORE);
    }
}

fn number(cell: &str) -> Option<f64> {
    cell.trim_end_matches(MORE).parse().ok().filter(|number: &f64| number.is_finite())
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
        let mut table = ScreenTable::new(
            &mut out,
            Labels { names, ranked_by, ..Labels::default() },
            screen_width,
        );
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
    fn long_numbers_are_shortened_and_stay_in_line() {
        let result = "-12.333333333333334\n0.000012345678901\n1.015625\n1.23456789012e5\n";
        let table = render(&[], None, 80, result);
        assert_eq!(table, "-12.3333…\n  0.00001234…\n  1.015625\n  1.23456789012e5\n");
    }

    #[test]
    fn text_gives_way_before_numbers_do() {
        let result = format!("{}\t1234567\nshort\t1\n", "東".repeat(30));
        let lines = |screen| -> Vec<String> {
            render(&["key", "n"], Some(1), screen, &result).lines().map(Into::into).collect()
        };
        assert_eq!(lines(22)[1], "東東東東東東…  1234567");
        assert!(lines(40)[3].contains("| cat"));
        for screen in 1..80 {
            assert!(lines(screen).iter().all(|line| width(line) <= screen), "{screen}");
        }
    }

    #[test]
    fn bars_fit_the_screen_and_skip_what_is_not_positive() {
        let table = render(&["k", "n"], Some(1), 12, "a\t8\nb\t3\nc\t-9\n");
        assert_eq!(table, "k   n\na   8  ████\nb   3  █▌\nc  -9\n");
    }
}
