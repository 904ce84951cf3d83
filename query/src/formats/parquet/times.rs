//! Dates and times as texts such as `2024-01-31 10:00:00.25`, in UTC.

use std::ops::Range;

use parquet::data_type::Int96;
use tabmill::engine::columnar::ColumnValues;
use tabmill::{Error, Result};

use crate::value::time::{self, print_clock, print_date};

/// As days since 1970.
const YEARS_0_TO_9999: Range<i64> = -719_528..2_932_897;
/// The start of 1970 as a Julian day, by which INT96 counts.
const JULIAN_EPOCH: i64 = 2_440_588;

const DAY: i64 = 24 * 60 * 60;
const NANOS: i64 = 1_000_000_000;

pub fn push_date(days: i64, values: &mut ColumnValues) -> Result<()> {
    if days.unsigned_abs() == i32::MAX as u64 {
        return push_infinity(days, values);
    }
    let day = day(days)?;
    values.push_text(|text| print_date(day, text));
    Ok(())
}

/// `ticks` count from midnight, `rate` to a second.
pub fn push_time(ticks: i64, rate: i64, values: &mut ColumnValues) -> Result<()> {
    if !(0..=DAY * rate).contains(&ticks) {
        return Err(Error::fatal("it holds a time of day that no clock shows; leave it out"));
    }
    values.push_text(|text| print_clock(ticks * (NANOS / rate), text));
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
        print_date(day, text);
        text.push(b' ');
        print_clock(nanos, text);
    });
    Ok(())
}

/// DuckDB and PostgreSQL keep the largest numbers for the ends of time.
fn push_infinity(sign: i64, values: &mut ColumnValues) -> Result<()> {
    values.push_text(|text| text.extend(if sign < 0 { "-infinity" } else { "infinity" }.bytes()));
    Ok(())
}

/// A day's start, as a query counts it.
fn day(days: i64) -> Result<i64> {
    YEARS_0_TO_9999.contains(&days).then(|| days * time::DAY).ok_or_else(|| {
        Error::fatal(
            "it holds a date outside the years 0 to 9999; leave it out, or write it as text",
        )
    })
}
