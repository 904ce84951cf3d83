//! Settles a column's type by what its files declare, and by its first values.

use tabmill::engine::columnar::Kind;
use tabmill::rows::NumberFormat;
use tabmill::{Text, engine};

use crate::expr::{boolean, is_code, looks_like_number};
use crate::value::time::{self, DateOrder};
use crate::value::{NULL, Type};

/// How a column is read.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    /// The type of its values.
    pub ty: Type,
    /// How its dates are written.
    pub order: DateOrder,
    /// Whether the first rows have any value in it.
    pub has_values: bool,
    /// One of its numbers or times.
    pub example: Option<f64>,
}

/// How many of a column's values are of each kind.
#[derive(Clone, Default)]
pub struct Evidence {
    /// What the files declare, without repeats.
    declared: Vec<Option<Kind>>,
    values: usize,
    /// Words such as `NA`, which are missing among all but texts.
    blanks: usize,
    numbers: usize,
    /// What is a number under other options, or would lose something as one: `1,200`, `+49`.
    like_numbers: usize,
    codes: usize,
    day_first: usize,
    month_first: usize,
    /// The dates in either order.
    dates: usize,
    undecided: usize,
    clocks: usize,
    truths: usize,
    nested: usize,
    example: Option<f64>,
}

impl Evidence {
    pub fn see_declared(&mut self, kind: Option<Kind>) {
        self.declared.push(kind);
        self.declared.dedup();
    }

    /// The type that all files declare, if they agree.
    fn declared_type(&self) -> Option<Type> {
        let [Some(kind)] = self.declared[..] else { return None };
        Some(match kind {
            Kind::Integers | Kind::Decimals | Kind::Floats => Type::Number,
            Kind::Dates => Type::Date,
            Kind::Times => Type::Timestamp,
            Kind::Booleans => Type::Boolean,
            Kind::Texts => Type::Text,
        })
    }

    /// `is_string` says that the format has put the value in quotes, which numbers do not have.
    pub fn see(&mut self, text: Text<'_>, is_string: bool, format: &NumberFormat) {
        if format.is_missing(text) {
            return self.blanks += usize::from(!text.is_empty() && text != NULL);
        }
        self.values += 1;
        if let Some(number) = format.try_parse(text) {
            self.example.get_or_insert_with(|| number.to_f64());
            let count = match text.trim_ascii() {
                text if is_code(text) => &mut self.codes,
                text if is_string || text.starts_with(b"+") => &mut self.like_numbers,
                _ => &mut self.numbers,
            };
            return *count += 1;
        }
        let [day, month] =
            [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| time::parse(&text, order));
        if let Some(written) = day.or(month) {
            self.dates += 1;
            self.clocks += usize::from(written.has_clock);
            self.day_first += usize::from(month.is_none());
            self.month_first += usize::from(day.is_none());
            // A date that can be read either way decides nothing, and needs a decision.
            self.undecided += usize::from(day.is_some() && month.is_some() && day != month);
            self.example.get_or_insert(written.micros as f64 / time::SECOND as f64);
        } else if !is_string && boolean(&text).is_some() {
            self.truths += 1;
        } else if !is_string && matches!(*text, [b'{', .., b'}'] | [b'[', .., b']']) {
            self.nested += 1;
        } else {
            self.like_numbers += usize::from(looks_like_number(text));
        }
    }

    /// Whether `row` has values, and no number, date or truth among them.
    pub fn is_all_text(row: &[String], format: &NumberFormat) -> bool {
        let mut all = Self::default();
        row.iter().for_each(|field| all.see(engine::text(field.as_bytes()), false, format));
        let Self { values, numbers, like_numbers, codes, dates, truths, .. } = all;
        values > 0 && numbers + like_numbers + codes + dates + truths == 0
    }

    pub fn reading(&self, is_json: bool) -> Reading {
        let order = match (self.day_first, self.month_first) {
            (1.., 0) => DateOrder::DayFirst,
            (0, 1..) => DateOrder::MonthFirst,
            _ => DateOrder::Unknown,
        };
        let has_order = order != DateOrder::Unknown || self.undecided + self.day_first == 0;
        // Other declared types yield to values that they cannot hold, such as `infinity`.
        let declared = self.declared_type();
        let ty = match self.values {
            0 => declared.unwrap_or(Type::Unknown),
            _ if self.codes > 0 || declared == Some(Type::Text) => Type::Text,
            all if all == self.numbers => Type::Number,
            all if all == self.dates && has_order && self.clocks == 0 => Type::Date,
            all if all == self.dates && has_order => Type::Timestamp,
            all if all == self.truths => Type::Boolean,
            all if all == self.nested && is_json => Type::Json,
            // Taken for text, these would silently be put in the wrong order.
            all if 2 * (self.numbers + self.like_numbers + self.dates) >= all => Type::Unknown,
            _ => Type::Text,
        };
        Reading { ty, order, has_values: self.values + self.blanks > 0, example: self.example }
    }
}
