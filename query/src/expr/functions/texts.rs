//! Functions of text. Positions and lengths count characters.

use bstr::ByteSlice;
use memchr::memmem;
use tabmill::rows::Small;
use tabmill::{Error, Result};

use crate::expr::call::{Call, utf8, within_limit};
use crate::expr::cast::looks_like_number;
use crate::value::arithmetic::whole;
use crate::value::{Numbers, Type, Vector, time};

pub fn lower<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    recase(call, <[u8]>::make_ascii_lowercase, |c| c.to_lowercase().next().unwrap_or(c))
}

pub fn upper<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    // A character stays one character.
    recase(call, <[u8]>::make_ascii_uppercase, |c| match c.to_uppercase() {
        mut only if only.len() == 1 => only.next().unwrap_or(c),
        _ if c == 'ß' => 'ẞ',
        _ => c,
    })
}

#[inline]
fn recase<'a>(
    call: &Call<'_, 'a>,
    ascii: impl Fn(&mut [u8]),
    any: impl Fn(char) -> char,
) -> Result<Vector<'a>> {
    let texts = call.strings(0);
    call.texts(|row, into| {
        let (text, start) = (texts.at(row), into.len());
        if text.is_ascii() {
            text.append_to(into);
            ascii(&mut into[start..]);
        } else {
            into.extend(utf8(text)?.chars().map(&any).collect::<String>().bytes());
        }
        Ok(())
    })
}

pub fn trim<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let (texts, unwanted) = (call.strings(0), call.has(1).then(|| call.strings(1)));
    call.texts(|row, into| {
        let text = texts.at(row);
        into.extend(match unwanted.map(|unwanted| utf8(unwanted.at(row))).transpose()? {
            Some(unwanted) => text.trim_with(|c| unwanted.contains(c)),
            None => text.trim_with(|c| c.is_whitespace() && !c.is_control()),
        });
        Ok(())
    })
}

pub fn length<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let texts = call.strings(0);
    call.wholes(|row| match texts.at(row) {
        text if text.is_ascii() => Ok(text.len() as i64),
        text => Ok(utf8(text)?.chars().count() as i64),
    })
}

/// A count or a position, in a row that has no NULL.
#[inline]
pub fn count(numbers: &Numbers, row: usize) -> Result<i64> {
    match numbers.small(row) {
        Some(Small { units, scale: 0 }) => Ok(units),
        _ => numbers.get(row).as_ref().map_or(Ok(0), whole),
    }
}

/// The start counts from 1, or back from -1. A negative length takes what comes before it.
pub fn substr<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let (texts, starts, lengths) =
        (call.strings(0), call.numbers(1), call.has(2).then(|| call.numbers(2)));
    call.texts(|row, into| {
        let text = texts.at(row);
        let characters = if text.is_ascii() { None } else { Some(utf8(text)?) };
        let len = characters.map_or(text.len(), |it| it.chars().count()) as i64;
        let start =
            count(starts, row).map(|start| if start < 0 { len + start } else { start - 1 })?;
        let end = lengths
            .map_or(Ok(len.max(start)), |it| count(it, row).map(|it| start.saturating_add(it)))?;
        let [from, to] = [start.min(end), start.max(end)].map(|place| {
            let place = place.clamp(0, len) as usize;
            characters
                .map_or(place, |it| it.char_indices().nth(place).map_or(it.len(), |(at, _)| at))
        });
        text.slice(from..to).append_to(into);
        Ok(())
    })
}

pub fn replace<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let [texts, olds, news] = [0, 1, 2].map(|arg| call.strings(arg));
    call.texts(|row, into| {
        let (text, old, mut done) = (texts.at(row), olds.at(row), 0);
        while let Some(found) = find(&text[done..], &old).filter(|_| !old.is_empty()) {
            into.extend(&text[done..done + found]);
            news.at(row).append_to(into);
            within_limit(into)?;
            done += found + old.len();
        }
        into.extend(&text[done..]);
        Ok(())
    })
}

/// The position counts from 1, or back from -1. With no separator, the parts are the characters.
pub fn split_part<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let (texts, separators, positions) = (call.strings(0), call.strings(1), call.numbers(2));
    call.texts(|row, into| {
        let (text, separator, position) =
            (texts.at(row), separators.at(row), count(positions, row)?);
        if separator.is_empty() {
            utf8(text)?;
        }
        let parts = || {
            let mut rest = Some(text.as_bytes());
            std::iter::from_fn(move || {
                let text = rest?;
                let end = match *separator {
                    [] => text.char_indices().nth(1).map(|(start, ..)| start),
                    _ => find(text, &separator),
                };
                rest = end.map(|end| &text[end + separator.len()..]);
                Some(&text[..end.unwrap_or(text.len())])
            })
        };
        let index = if position < 0 { parts().count() as i64 + position } else { position - 1 };
        into.extend(
            usize::try_from(index).ok().and_then(|index| parts().nth(index)).unwrap_or_default(),
        );
        Ok(())
    })
}

#[inline]
fn find(text: &[u8], part: &[u8]) -> Option<usize> {
    if let [byte] = *part { memchr::memchr(byte, text) } else { memmem::find(text, part) }
}

#[inline]
pub fn test<'a>(call: &Call<'_, 'a>, holds: impl Fn(&[u8], &[u8]) -> bool) -> Result<Vector<'a>> {
    let (texts, parts) = (call.strings(0), call.strings(1));
    call.wholes(|row| Ok(holds(&texts.at(row), &parts.at(row))))
}

pub fn contains<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    if call.records(1).next().is_none() {
        return test(call, |text, part| find(text, part).is_some());
    }
    let finder = call.prepared(|| Ok(memmem::Finder::new(&call.constant(1)).into_owned()))?;
    let texts = call.strings(0);
    call.wholes(|row| Ok(finder.find(&texts.at(row)).is_some()))
}

pub fn concatenate<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let parts = [call.strings(0), call.strings(1)];
    call.texts(|row, into| {
        parts.iter().for_each(|part| part.at(row).append_to(into));
        Ok(())
    })
}

/// Whether a text says that there is no number.
pub fn is_missing<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let texts = call.strings(0);
    call.wholes(|row| Ok(call.format().is_missing(texts.at(row))))
}

/// Text that is to be put in order, which numbers and dates would be wrongly.
pub fn only_text<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let texts = call.strings(0);
    call.wholes(|row| {
        let text = texts.at(row);
        // Where CAST cannot read a spelling, it says what would. TRY_CAST would drop the value.
        let ty = match () {
            () if looks_like_number(text) => Type::Number,
            () if time::may_be_date(&text) => Type::Timestamp,
            () => return Ok(0),
        };
        Err(Error::new(format!(
            "the type of {} is not known, so {text:?} has no sure order; \
             write CAST(… AS {}), or CAST(… AS VARCHAR) for the order of text",
            call.label(0),
            ty.in_sql()
        )))
    })?;
    Ok(texts.clone().into())
}

pub fn only_utf8<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let texts = call.strings(0);
    if !texts.are_surely_ascii() {
        call.wholes(
            |row| if texts.at(row).is_ascii() { Ok(0) } else { utf8(texts.at(row)).map(|_| 0) },
        )?;
    }
    Ok(texts.clone().into())
}
