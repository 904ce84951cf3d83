//! Dates and times as texts such as `2024-01-31 10:00:00.25`, in UTC.

use jiff::SignedDuration;
use jiff::civil::{Date, date};
use parquet::data_type::Int96;
use tabmill::engine::columnar::ColumnValues;
use tabmill::{Error, Result};

const EPOCH: Date = date(1970, 1, 1);
/// The same as a Julian day, by which INT96 counts.
const JULIAN_EPOCH: i64 = 2_440_588;

const DAY: i64 = 24 * 60 * 60;
const NANOS: i64 = 1_000_000_000;

pub fn push_date(days: i64, values: &mut ColumnValues) -> Result<()> {
    if days.unsigned_abs() == i32::MAX as u64 {
        return push_infinity(days, values);
    }
    let day = day(days)?;
    values.push_text(|text| write_date(day, text));
    Ok(())
}

/// `ticks` count from midnight, `rate` to a second.
pub fn push_time(ticks: i64, rate: i64, values: &mut ColumnValues) -> Result<()> {
    if !(0..=DAY * rate).contains(&ticks) {
        return Err(Error::fatal("it holds a time of day that no clock shows; leave it out"));
    }
    values.push_text(|text| write_clock(ticks * (NANOS / rate), text));
    Ok(())
}

/// `ticks` count from 1970, `rate` to a second.
pub fn push_timestamp(ticks: i64, rate: i64, values: &mut ColumnValues) -> Result<()> {
    if ticks.unsigned_abs() == i64::MAX.unsigned_abs() {
        return push_infinity(ticks, values);
    }
    push_moment(ticks.div_euclid(DAY * rate), ticks.rem_euclid(DAY * rate) * (NANOS / rate), values)
}

pub fn push_int96(stored: &Int96, values: &mut ColumnValues) -> Result<()> {
    let [low, high, julian_day] = [0, 1, 2].map(|word| i64::from(stored.data()[word]));
    let nanos = high << 32 | low;
    let days = julian_day - JULIAN_EPOCH + nanos.div_euclid(DAY * NANOS);
    push_moment(days, nanos.rem_euclid(DAY * NANOS), values)
}

fn push_moment(days: i64, nanos: i64, values: &mut ColumnValues) -> Result<()> {
    let day = day(days)?;
    values.push_text(|text| {
        write_date(day, text);
        text.push(b' ');
        write_clock(nanos, text);
    });
    Ok(())
}

/// DuckDB and PostgreSQL keep the largest numbers for the ends of time.
fn push_infinity(sign: i64, values: &mut ColumnValues) -> Result<()> {
    values.push_text(|text| text.extend(if sign < 0 { "-infinity" } else { "infinity" }.bytes()));
    Ok(())
}

fn day(days: i64) -> Result<Date> {
    let day = EPOCH.checked_add(SignedDuration::from_secs(days.saturating_mul(DAY))).ok();
    day.filter(|day| day.year() >= 0).ok_or_else(|| {
        Error::fatal(
            "it holds a date outside the years 0 to 9999; leave it out, or write it as text",
        )
    })
}

fn write_date(day: Date, text: &mut Vec<u8>) {
    text.extend(digits::<4>(day.year().into()));
    for part in [day.month(), day.day()] {
        text.push(b'-');
        text.extend(digits::<2>(part.into()));
    }
}

fn write_clock(nanos: i64, text: &mut Vec<u8>) {
    let (seconds, fraction) = (nanos / NANOS, nanos % NANOS);
    text.extend(digits::<2>(seconds / 3600));
    for part in [seconds / 60 % 60, seconds % 60] {
        text.push(b':');
        text.extend(digits::<2>(part));
    }
    if fraction > 0 {
        text.push(b'.');
        let decimals = digits::<9>(fraction);
        text.extend(&decimals[..=decimals.iter().rposition(|&digit| digit != b'0').unwrap_or(0)]);
    }
}

fn digits<const N: usize>(number: i64) -> [u8; N] {
    std::array::from_fn(|at| b'0' + (number / 10_i64.pow((N - 1 - at) as u32) % 10) as u8)
}
