//! `CAST`: from one type to another, and above all from text.

use serde::de::IgnoredAny;
use tabmill::engine::{self, NumberColumn};
use tabmill::rows::{Number, NumberFormat};
use tabmill::{Error, Text};

use super::frame::Frame;
use super::graph::Expr;
use crate::value::time::{self, DAY, DateOrder};
use crate::value::{NULL, Numbers, Strings, StringsBuilder, Type, Vector};

pub fn cast<'a>(
    frame: &Frame<'_, 'a>,
    expr: Expr,
    to: Type,
    order: DateOrder,
    lenient: bool,
) -> Vector<'a> {
    let (graph, format) = (frame.evaluator.graph, &frame.evaluator.numbers);
    let refuse = |row, text: Text<'_>| {
        if !lenient {
            let (cause, label) = (why_not(text, to, format), graph.label(expr));
            let remedy = format!("TRY_CAST(… AS {}) makes NULL of it", to.in_sql());
            frame.fail(row, Error::new(format!("cannot convert {label}: {cause}; {remedy}")));
        }
    };
    let converted = match (frame.value(expr), to) {
        (Vector::Strings(strings), Type::Json) => return json(strings, format, refuse).into(),
        (Vector::Strings(strings), _) if to.is_text() => return strings.clone().into(),
        (Vector::Strings(strings), _) => parse(strings, to, order, format, refuse),
        (Vector::Numbers(numbers), _) if to.is_text() => {
            let mut texts = StringsBuilder::with_capacity(frame.len());
            (0..frame.len())
                .for_each(|row| texts.push_with(|into| graph[expr].ty.print(numbers, row, into)));
            return texts.finish().into();
        }
        (Vector::Numbers(numbers), Type::Boolean) => Numbers::of_wholes(frame.len(), |row| {
            Some((numbers.get(row)? != Number::from(0)).into())
        }),
        (Vector::Numbers(numbers), _) => numbers.clone(),
    };
    match to {
        Type::Date => {
            Numbers::of_wholes(frame.len(), |row| Some(converted.whole(row)?.div_euclid(DAY) * DAY))
        }
        _ => converted,
    }
    .into()
}

/// The texts that are JSON, and NULL for the others. `refuse` hears of those that are not missing.
fn json<'a>(
    strings: &Strings<'_>,
    format: &NumberFormat,
    refuse: impl Fn(usize, Text<'_>),
) -> Strings<'a> {
    let mut checked = StringsBuilder::default();
    for (row, text) in strings.texts().iter().enumerate() {
        let is_json = serde_json::from_slice::<IgnoredAny>(&text).is_ok();
        if !is_json && !format.is_missing(text) {
            refuse(row, text);
        }
        checked.push(if is_json { text } else { engine::text(NULL) });
    }
    checked.finish()
}

/// Reads texts as a type that is kept in numbers. `refuse` hears of those that are something else.
pub fn parse(
    strings: &Strings<'_>,
    to: Type,
    order: DateOrder,
    format: &NumberFormat,
    refuse: impl Fn(usize, Text<'_>),
) -> Numbers {
    let len = strings.texts().iter().len();
    let mut numbers = match to {
        Type::Number => {
            let mut plain = NumberColumn::default();
            plain.read(strings.texts(), format);
            plain.into()
        }
        Type::Boolean => Numbers::of_wholes(len, |row| truth(&strings.at(row)).map(i64::from)),
        _ => {
            let (mut texts, has_words) = (strings.texts().iter(), !format.null.is_empty());
            Numbers::of_wholes(len, |_| {
                let text = texts.next().filter(|&text| !(has_words && format.is_absent(text)))?;
                Some(time::parse(&text, order)?.micros)
            })
        }
    };
    numbers.mend_gaps(|row| parse_unusual(strings.at(row), to, format, |text| refuse(row, text)));
    numbers
}

/// Reads a text that the quick way has left out.
pub fn parse_unusual(
    text: Text<'_>,
    to: Type,
    format: &NumberFormat,
    refuse: impl Fn(Text<'_>),
) -> Option<Number> {
    let is_missing = format.is_missing(text);
    let number = if to == Type::Number && !is_missing { format.try_parse(text) } else { None };
    if number.is_none() && !is_missing {
        refuse(text);
    }
    number
}

/// Why `text` is not of a type, and what would make it so.
pub fn why_not(text: Text<'_>, ty: Type, format: &NumberFormat) -> String {
    match format.parse(text) {
        Err(cause) if ty == Type::Number => cause.to_string(),
        _ if ty.is_time() && time::may_be_date(&text) => format!(
            "the first rows do not show the order of day and month in {text:?}; \
             say which, as in strptime(…, '%d/%m/%Y')"
        ),
        _ if ty.is_time() => {
            format!("{text:?} is not a {ty} in a usual spelling; strptime reads others")
        }
        _ if ty == Type::Json => format!("{text:?} is not JSON"),
        _ => format!("{text:?} is not a {ty}"),
    }
}

/// `true` or `false`, in any case.
#[inline]
pub fn boolean(text: &[u8]) -> Option<bool> {
    let is = |word: &[u8]| text.trim_ascii().eq_ignore_ascii_case(word);
    if is(b"true") { Some(true) } else { is(b"false").then_some(false) }
}

/// The same, or another word that says yes or no.
fn truth(text: &[u8]) -> Option<bool> {
    boolean(text).or_else(|| match &text.trim_ascii().to_ascii_lowercase()[..] {
        b"t" | b"y" | b"yes" | b"1" => Some(true),
        b"f" | b"n" | b"no" | b"0" => Some(false),
        _ => None,
    })
}

/// Whether `text` starts with a zero that a number would lose.
#[inline]
pub fn is_code(text: &[u8]) -> bool {
    matches!(text, [b'0', b'0'..=b'9', ..])
}

/// Whether `text` is a number, under these options or others.
pub fn looks_like_number(text: Text<'_>) -> bool {
    let marks = [None, Some(','), Some('.')]
        .map(|thousands| NumberFormat { thousands, ..NumberFormat::default() });
    text.trim_ascii().last().is_some_and(u8::is_ascii_digit)
        && marks.iter().any(|format| format.try_parse(text).is_some())
}
