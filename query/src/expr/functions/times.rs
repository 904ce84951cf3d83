//! Functions of dates and times, all in UTC.

use jiff::civil::Date;
use jiff::fmt::strtime::BrokenDownTime;
use tabmill::rows::{Decimal, Number, Small};
use tabmill::{Error, Result};

use super::texts::count;
use crate::expr::call::Call;
use crate::value::arithmetic::{Rounding, whole};
use crate::value::time::{self, DAY, HOUR, MINUTE, SECOND};
use crate::value::{Numbers, Vector};

#[derive(Clone, Copy, PartialEq)]
enum TimeUnit {
    Months(i64),
    Micros(i64),
}

const WEEK: TimeUnit = TimeUnit::Micros(7 * DAY);

const UNITS: [(&str, TimeUnit); 10] = [
    ("year", TimeUnit::Months(12)),
    ("quarter", TimeUnit::Months(3)),
    ("month", TimeUnit::Months(1)),
    ("week", WEEK),
    ("day", TimeUnit::Micros(DAY)),
    ("hour", TimeUnit::Micros(HOUR)),
    ("minute", TimeUnit::Micros(MINUTE)),
    ("second", TimeUnit::Micros(SECOND)),
    ("millisecond", TimeUnit::Micros(1000)),
    ("microsecond", TimeUnit::Micros(1)),
];

fn unit_named(name: &str) -> Option<TimeUnit> {
    let name = name.to_lowercase();
    UNITS.iter().find(|(known, _)| *known == name.trim_end_matches('s')).map(|&(_, unit)| unit)
}

/// A unit as so many months or microseconds.
pub fn interval_unit(name: &str) -> Option<(u64, &'static str)> {
    Some(match unit_named(name)? {
        TimeUnit::Months(count) => (count.unsigned_abs(), "month"),
        TimeUnit::Micros(count) => (count.unsigned_abs(), "microsecond"),
    })
}

fn unit(call: &Call<'_, '_>, arg: usize) -> Result<TimeUnit> {
    let unknown = |name| {
        Error::new(format!(
            "{name:?} is not a unit; choose from {}",
            UNITS.map(|(name, _)| name).join(", ")
        ))
    };
    call.prepared(|| unit_named(&call.constant(arg)).ok_or_else(|| unknown(call.constant(arg))))
        .copied()
}

fn out_of_range() -> Error {
    Error::new("a time lies outside the years 1 to 9999")
}

/// The whole number that `each` makes of every time at `arg`.
#[inline]
fn of_times<'a>(
    call: &Call<'_, 'a>,
    arg: usize,
    mut each: impl FnMut(i64) -> i64,
) -> Result<Vector<'a>> {
    let times = call.numbers(arg);
    Ok(Numbers::of_wholes(call.len(), |row| times.whole(row).map(&mut each)).into())
}

pub fn of_date<'a>(call: &Call<'_, 'a>, part: impl Fn(Date) -> i16) -> Result<Vector<'a>> {
    of_times(call, 0, |micros| part(time::date(micros)).into())
}

pub fn hour<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    of_times(call, 0, |micros| micros.rem_euclid(DAY) / HOUR)
}

pub fn minute<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    of_times(call, 0, |micros| micros.rem_euclid(HOUR) / MINUTE)
}

/// Sunday is 0.
pub fn day_of_week<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    of_date(call, |date| date.weekday().to_sunday_zero_offset().into())
}

pub fn epoch<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let times = call.numbers(0);
    let seconds = |units: i64| match units % SECOND {
        0 => Small { units: units / SECOND, scale: 0 },
        _ => Small { units, scale: 6 },
    };
    Ok(Numbers::from_fn(call.len(), |row| times.whole(row).map(seconds)).into())
}

pub fn of_seconds<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let seconds = call.numbers(0);
    call.wholes(|row| {
        let micros = match seconds.get(row).unwrap_or(Number::from(0)) {
            Number::Small(small) if small.scale <= 6 => small.units_at(6).try_into().ok(),
            other => {
                let micros = &Decimal::from(&other) * &Decimal::new(SECOND, 0);
                Rounding::Nearest.any(&micros, &Decimal::default())?.and_then(|it| whole(&it).ok())
            }
        };
        micros.and_then(time::in_range).ok_or_else(|| {
            Error::new(format!(
                "{}; if to_timestamp was given milliseconds, divide them by 1000",
                out_of_range()
            ))
        })
    })
}

/// The months since the year 0.
fn months(micros: i64) -> i64 {
    let date = time::date(micros);
    12 * i64::from(date.year()) + i64::from(date.month()) - 1
}

pub fn truncate<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    match unit(call, 0)? {
        // 1970 began on a Thursday, and a week begins on Monday.
        WEEK => of_times(call, 1, |micros| micros - (micros + 3 * DAY).rem_euclid(7 * DAY)),
        TimeUnit::Micros(step) => of_times(call, 1, |micros| micros - micros.rem_euclid(step)),
        TimeUnit::Months(step) => of_times(call, 1, |micros| {
            let (date, step) = (time::date(micros), step as i8);
            time::of_date(jiff::civil::date(date.year(), (date.month() - 1) / step * step + 1, 1))
        }),
    }
}

/// How many of the unit's starts lie between two times; for weeks, how many whole ones.
pub fn difference<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let (unit, from, to) = (unit(call, 0)?, call.numbers(1), call.numbers(2));
    let between = |from: i64, to: i64| match unit {
        WEEK => (to.div_euclid(DAY) - from.div_euclid(DAY)) / 7,
        TimeUnit::Micros(step) => to.div_euclid(step) - from.div_euclid(step),
        TimeUnit::Months(step) => months(to) / step - months(from) / step,
    };
    Ok(Numbers::of_wholes(call.len(), |row| Some(between(from.whole(row)?, to.whole(row)?))).into())
}

/// A time, and so many of a unit. A day that the new month lacks becomes its last.
pub fn add<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let (times, counts, unit) = (call.numbers(0), call.numbers(1), unit(call, 2)?);
    let later = |micros: i64, count: i64| match unit {
        TimeUnit::Micros(step) => time::in_range(micros.checked_add(count.checked_mul(step)?)?),
        TimeUnit::Months(step) => {
            let months = jiff::Span::new().try_months(count.checked_mul(step)?).ok()?;
            time::of_datetime(time::datetime(micros).checked_add(months).ok()?)
        }
    };
    let fraction = |cause| Error::new(format!("{cause}; round it, or add an INTERVAL of seconds"));
    call.wholes(|row| {
        later(count(times, row)?, count(counts, row).map_err(fraction)?).ok_or_else(out_of_range)
    })
}

/// DuckDB's format in jiff's spelling. `own` has the codes that reading and printing spell apart.
fn translate(format: &str, own: &[(&str, &str)]) -> Result<String> {
    const ALIKE: &str = "a A b B d -d H -H I -I j -j m -m M -M p S -S u U V G w W y -y Y %";
    let (mut translated, mut rest) = (String::new(), format);
    while let Some((before, after)) = rest.split_once('%') {
        let end =
            after.char_indices().map(|(at, _)| at).nth(1 + usize::from(after.starts_with('-')));
        let (code, after) = after.split_at(end.unwrap_or(after.len()));
        let spelt = match own.iter().find(|(known, _)| *known == code) {
            Some((_, spelt)) => (*spelt).to_owned(),
            None if ALIKE.split(' ').any(|known| known == code) => format!("%{code}"),
            None => {
                return Err(Error::new(format!(
                    "%{code} is not a format code; choose from {ALIKE} f g z"
                )));
            }
        };
        translated.extend([before, &spelt]);
        rest = after;
    }
    Ok(translated + rest)
}

pub fn strftime<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let format = call
        .prepared(|| translate(&call.constant(1), &[("f", "%6f"), ("g", "%3f"), ("z", "+00")]))?;
    let times = call.numbers(0);
    call.texts(|row, into| {
        Ok(BrokenDownTime::from(time::datetime(count(times, row)?)).format(format, into)?)
    })
}

/// What the format leaves out is as at the start of 1900.
pub fn strptime<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let formats = call.prepared(|| {
        let format = call.constant(1);
        // jiff would let `AM` turn 13 o'clock into 1.
        let hour = if format.contains("%p") { "%I" } else { "%H" };
        let with_offset = |offset| {
            translate(
                &format,
                &[("f", "%f"), ("g", "%f"), ("z", offset), ("H", hour), ("-H", hour)],
            )
        };
        let mut formats =
            ["%z", "%:z", "%:::z", "Z"].map(with_offset).into_iter().collect::<Result<Vec<_>>>()?;
        formats.dedup();
        Ok(formats)
    })?;
    let read = |format: &String, text: &[u8]| {
        let mut parts = BrokenDownTime::parse(format, text).ok()?;
        if parts.iso_week_year().is_none() {
            parts.set_year(parts.year().or(Some(1900))).ok()?;
        }
        let weeks = [parts.iso_week(), parts.sunday_based_week(), parts.monday_based_week()];
        if parts.day_of_year().is_none() && weeks == [None; 3] {
            parts.set_month(parts.month().or(Some(1))).ok()?;
            parts.set_day(parts.day().or(Some(1))).ok()?;
        }
        parts.set_hour(parts.hour().or(Some(0))).ok()?;
        parts.set_minute(parts.minute().or(Some(0))).ok()?;
        parts.set_second(parts.second().or(Some(0))).ok()?;
        let offset = parts.offset().map_or(0, |offset| i64::from(offset.seconds()) * SECOND);
        time::in_range(time::of_datetime(parts.to_datetime().ok()?)? - offset)
    };
    let texts = call.strings(0);
    call.wholes(|row| {
        let text = texts.at(row);
        formats.iter().find_map(|format| read(format, text.trim_ascii())).ok_or_else(|| {
            Error::new(format!(
                "{text:?} is no time in the format {:?}; if it means missing add --null",
                call.constant(1)
            ))
        })
    })
}
