//! Dates and times, as microseconds since 1970 in UTC: reading their usual spellings, and printing.

use jiff::SignedDuration;
use jiff::civil::{self, Date, DateTime};
use serde::{Deserialize, Serialize};
use tabmill::engine::MONTHS;

pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

const EPOCH: Date = civil::date(1970, 1, 1);

/// The number of [`EPOCH`] among the days from March of the year -400.
const EPOCH_DAY: i64 = 865_566;

/// The years 1 to 9999.
const RANGE: std::ops::Range<i64> = -719_162 * DAY..2_932_897 * DAY;

/// What comes first in a date such as `03/04/2024`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DateOrder {
    /// Nothing has shown it.
    #[default]
    Unknown,
    /// 3 April.
    DayFirst,
    /// 4 March.
    MonthFirst,
}

/// A time as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Written {
    pub micros: i64,
    /// Whether it has more than a date.
    pub has_clock: bool,
}

pub fn in_range(micros: i64) -> Option<i64> {
    RANGE.contains(&micros).then_some(micros)
}

#[inline]
pub fn of_date(date: Date) -> i64 {
    of_parts(date.year().into(), date.month().into(), date.day().into())
}

/// Every date of the input comes through here, and jiff's own way takes three times as long.
#[inline(always)]
fn of_parts(year: i32, month: i32, day: i32) -> i64 {
    // Years that begin in March end with their leap day, and any five months then have 153 days.
    let is_early = i32::from(month < 3);
    let (year, month) = ((year + 400 - is_early) as u32, (month + 12 * is_early - 3) as u32);
    let days = 365 * year + year / 4 - year / 100 + year / 100 / 4 + (153 * month + 2) / 5;
    (i64::from(days) + i64::from(day) - EPOCH_DAY) * DAY
}

pub fn of_datetime(time: DateTime) -> Option<i64> {
    in_range(time.duration_since(EPOCH.into()).as_micros() as i64)
}

#[inline]
pub fn date(micros: i64) -> Date {
    EPOCH.saturating_add(SignedDuration::from_hours(24 * micros.div_euclid(DAY)))
}

pub fn datetime(micros: i64) -> DateTime {
    DateTime::from(EPOCH).saturating_add(SignedDuration::from_micros(micros))
}

pub fn print_date(micros: i64, into: &mut Vec<u8>) {
    let date = date(micros);
    let ([a, b], [c, d]) = (pair(date.year() / 100), pair(date.year() % 100));
    let ([e, f], [g, h]) = (pair(date.month()), pair(date.day()));
    into.extend([a, b, c, d, b'-', e, f, b'-', g, h]);
}

pub fn print_timestamp(micros: i64, into: &mut Vec<u8>) {
    print_date(micros, into);
    into.push(b' ');
    print_clock(micros.rem_euclid(DAY) * 1000, into);
}

/// A time of day, which Parquet may have to the nanosecond.
pub fn print_clock(nanos: i64, into: &mut Vec<u8>) {
    const BILLION: i64 = 1_000_000_000;
    let (seconds, fraction) = (nanos / BILLION, nanos % BILLION);
    let [[a, b], [c, d], [e, f]] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(pair);
    into.extend([a, b, b':', c, d, b':', e, f]);
    if fraction > 0 {
        let digit = |at: usize| b'0' + (fraction / 10_i64.pow(8 - at as u32) % 10) as u8;
        let digits: [u8; 9] = std::array::from_fn(digit);
        into.push(b'.');
        into.extend(&digits[..=digits.iter().rposition(|&digit| digit != b'0').unwrap_or(0)]);
    }
}

fn pair(number: impl Into<i64>) -> [u8; 2] {
    let number = number.into() as u8;
    [b'0' + number / 10, b'0' + number % 10]
}

/// Reads a date, perhaps with a time and an offset. With no `order`, `03/04/2024` is not one.
#[inline(always)]
pub fn parse(text: &[u8], order: DateOrder) -> Option<Written> {
    match text.try_into().ok().and_then(usual_date) {
        Some(micros) => Some(Written { micros, has_clock: false }),
        None => parse_any(text, order),
    }
}

/// A date such as `2024-03-04`, unless it is a leap day. It takes one branch.
#[inline(always)]
fn usual_date(text: &[u8; 10]) -> Option<i64> {
    const DAYS: [u8; 16] = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0, 0, 0];
    /// A 1 in each byte.
    const EACH: u64 = u64::MAX / 255;
    let head = u64::from_le_bytes(*text.first_chunk()?);
    let tail = u64::from(u16::from_le_bytes(*text.last_chunk()?));
    let has_dashes = head & 0xff00_00ff << 32 == u64::from_le_bytes(*b"\0\0\0\0-\0\0-");
    // The eight digits side by side, each as its value.
    let digits =
        (head & 0xffff_ffff | (head >> 8) & 0xffff << 32 | tail << 48) ^ (EACH * u64::from(b'0'));
    // Adding 6 carries any value above 9 into the high half of its byte.
    let are_digits = (digits | digits.wrapping_add(6 * EACH)) & (0xf0 * EACH) == 0;
    // Ten times each digit, plus the next.
    let [century, _, year, _, month, _, day, _] =
        digits.wrapping_mul(10).wrapping_add(digits >> 8).to_le_bytes();
    let year = 100 * i32::from(century) + i32::from(year);
    let exists = (year > 0) & (month < 16) & (day.wrapping_sub(1) < DAYS[usize::from(month % 16)]);
    (are_digits & exists & has_dashes).then(|| of_parts(year, month.into(), day.into()))
}

fn parse_any(text: &[u8], order: DateOrder) -> Option<Written> {
    let text = text.trim_ascii();
    let usual = text.split_first_chunk().and_then(|(date, rest)| Some((usual_date(date)?, rest)));
    let mut rest = TimeText(usual.map_or(text, |(_, rest)| rest));
    let midnight = usual.map(|(date, _)| date).or_else(|| rest.any_date(order).map(of_date))?;
    let has_clock = !rest.0.is_empty();
    let micros = in_range(if has_clock { midnight + rest.clock()? } else { midnight })?;
    Some(Written { micros, has_clock })
}

/// Whether `text` is a date in one order or the other.
pub fn may_be_date(text: &[u8]) -> bool {
    [DateOrder::DayFirst, DateOrder::MonthFirst].iter().any(|&order| parse(text, order).is_some())
}

/// What is left of a time's text.
struct TimeText<'a>(&'a [u8]);

/// One of the three parts of a date.
#[derive(Clone, Copy)]
enum Part {
    Year(i16),
    /// One digit or two.
    Short(i8),
    MonthName(i8),
}

impl<'a> TimeText<'a> {
    #[inline(never)]
    fn any_date(&mut self, order: DateOrder) -> Option<Date> {
        if let [b'F' | b'M' | b'S' | b'T' | b'W', _, _, b',', b' ', rest @ ..] = self.0 {
            self.0 = rest;
        }
        let first = self.part()?;
        let mark = self.one_of(b"-/. ")?;
        let second = self.part()?;
        if mark == b' ' {
            self.one_of(b",");
        }
        self.one_of(&[mark])?;
        let (year, month, day) = match (first, second, self.part()?) {
            (Part::Short(day), Part::MonthName(month), Part::Year(year))
            | (Part::MonthName(month), Part::Short(day), Part::Year(year)) => (year, month, day),
            _ if mark == b' ' => return None,
            (Part::Year(year), Part::Short(month), Part::Short(day)) if mark != b'.' => {
                (year, month, day)
            }
            (Part::Short(a), Part::Short(b), Part::Year(year)) => match order {
                // Whoever writes points puts the day first.
                _ if mark == b'.' => (year, b, a),
                DateOrder::DayFirst => (year, b, a),
                DateOrder::MonthFirst => (year, a, b),
                DateOrder::Unknown if a == b || a.max(b) > 12 => (year, a.min(b), a.max(b)),
                DateOrder::Unknown => return None,
            },
            _ => return None,
        };
        Date::new(year, month, day).ok()
    }

    fn part(&mut self) -> Option<Part> {
        match self.run(u8::is_ascii_digit) {
            digits @ [_, _, _, _] => Some(Part::Year(value(digits) as i16)),
            digits @ ([_] | [_, _]) => Some(Part::Short(value(digits) as i8)),
            [] => {
                let name = self.run(u8::is_ascii_alphabetic);
                let is_it = |month: &&str| {
                    [&month[..3], month].iter().any(|it| it.as_bytes().eq_ignore_ascii_case(name))
                };
                MONTHS.iter().position(is_it).map(|index| Part::MonthName(index as i8 + 1))
            }
            _ => None,
        }
    }

    /// The rest, as microseconds from midnight in UTC.
    fn clock(&mut self) -> Option<i64> {
        self.one_of(b" Tt:")?;
        let mut hour = self.number_below(24)?;
        self.one_of(b":")?;
        let mut micros = self.number_below(60)? * MINUTE;
        if self.one_of(b":").is_some() {
            micros += self.number_below(60)? * SECOND;
            if self.one_of(b".,").is_some() {
                let digits = self.run(u8::is_ascii_digit);
                let kept = &digits[..digits.len().min(6)];
                micros += value(kept) * 10_i64.pow(6 - kept.len() as u32);
            }
        }
        self.one_of(b" ");
        if let [half @ (b'A' | b'a' | b'P' | b'p'), b'M' | b'm', rest @ ..] = self.0 {
            let afternoon = if half.eq_ignore_ascii_case(&b'p') { 12 } else { 0 };
            hour = (1..=12).contains(&hour).then_some(hour % 12 + afternoon)?;
            self.0 = rest.trim_ascii_start();
        }
        Some(hour * HOUR + micros - self.offset()?)
    }

    fn offset(&self) -> Option<i64> {
        let (sign, hours, minutes) = match *self.0 {
            [] | [b'Z' | b'z'] | [b'U', b'T', b'C'] | [b'G', b'M', b'T'] => return Some(0),
            [sign, a, b] => (sign, [a, b], *b"00"),
            [sign, a, b, c, d] | [sign, a, b, b':', c, d] => (sign, [a, b], [c, d]),
            _ => return None,
        };
        let read = |digits: [u8; 2], limit| {
            digits.iter().all(u8::is_ascii_digit).then(|| value(&digits)).filter(|&it| it < limit)
        };
        let size = read(hours, 24)? * HOUR + read(minutes, 60)? * MINUTE;
        matches!(sign, b'+' | b'-').then_some(if sign == b'-' { -size } else { size })
    }

    fn number_below(&mut self, limit: i64) -> Option<i64> {
        let digits = self.run(u8::is_ascii_digit);
        matches!(digits.len(), 1 | 2).then(|| value(digits)).filter(|&number| number < limit)
    }

    fn one_of(&mut self, bytes: &[u8]) -> Option<u8> {
        let (&first, rest) =
            self.0.split_first().filter(|(first, _)| bytes.iter().any(|it| it == *first))?;
        self.0 = rest;
        Some(first)
    }

    fn run(&mut self, belongs: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (run, rest) = self.0.split_at(self.0.iter().take_while(|byte| belongs(byte)).count());
        self.0 = rest;
        run
    }
}

fn value(digits: &[u8]) -> i64 {
    digits.iter().fold(0, |value, digit| 10 * value + i64::from(digit - b'0'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, order: DateOrder) -> Option<String> {
        let mut printed = Vec::new();
        print_timestamp(parse(text.as_bytes(), order)?.micros, &mut printed);
        String::from_utf8(printed).ok()
    }

    #[test]
    fn usual_spellings_are_read_as_utc() {
        for (text, expected) in [
            ("0001-01-01", "0001-01-01 00:00:00"),
            ("9999-12-31T23:59:59.9999999Z", "9999-12-31 23:59:59.999999"),
            ("1969-12-31 23:59:59.5", "1969-12-31 23:59:59.5"),
            ("2024-03-04T01:00+02", "2024-03-03 23:00:00"),
            ("2024/3/4 12:05 AM", "2024-03-04 00:05:00"),
            ("10/Oct/2000:13:55:36 -0700", "2000-10-10 20:55:36"),
            ("Mon, 4 Mar 2024 10:00:00 GMT", "2024-03-04 10:00:00"),
            ("March 4, 2024", "2024-03-04 00:00:00"),
            ("03.04.2024", "2024-04-03 00:00:00"),
            ("25/04/2024", "2024-04-25 00:00:00"),
        ] {
            assert_eq!(read(text, DateOrder::Unknown).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn days_are_counted_as_jiff_counts_them() {
        for micros in RANGE.step_by(97 * DAY as usize).chain((0..1500).map(|day| day * DAY)) {
            assert_eq!(of_date(date(micros)), micros);
            let read = parse(date(micros).to_string().as_bytes(), DateOrder::Unknown);
            assert_eq!(read, Some(Written { micros, has_clock: false }));
        }
    }

    #[test]
    fn what_is_in_doubt_is_not_read() {
        for text in [
            "03/04/2024",
            "2023-02-29",
            "2024-04-31",
            "2024-17-01",
            "2024-01-00",
            "0000-01-01",
            "2024-0:-01",
            "3/4/24",
            "2024-03-04 10:00 EST",
            "2024.1.2",
            "1 2 2024",
        ] {
            assert_eq!(read(text, DateOrder::Unknown), None, "{text}");
        }
        assert_eq!(read("03/04/2024", DateOrder::MonthFirst).unwrap(), "2024-03-04 00:00:00");
        assert_eq!(read("25/04/2024", DateOrder::MonthFirst), None);
    }
}
