//! Writes partials, in format version 2.

use std::iter::Peekable;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;

use super::{LINK, MARK, SEAL, checksum, hex};
use crate::number::Number;
use crate::stats::column::ColumnSummary;
use crate::stats::list::Needs;
use crate::stats::shape::Wanted;
use crate::{Emit, Fields, Key, Partials, Result, Text, command};

/// A list of values is cut into partials of about this size, so that no line grows with the data.
const PIECE: usize = 16 << 10;

pub(in crate::stats) fn header(shape: &[Wanted]) -> String {
    let mut header = format!("{MARK}2").into_bytes();
    for (index, Wanted { name, stats, .. }) in shape.iter().enumerate() {
        header.push(if index == 0 { b':' } else { b';' });
        if let Some(name) = name {
            let is_safe = |byte: u8| byte.is_ascii_graphic() && !b"=;\\".contains(&byte);
            command::percent_encode(name.as_bytes(), is_safe, &mut header);
            header.push(b'=');
        }
        header.extend(stats.to_string().bytes());
    }
    String::from_utf8_lossy_owned(header)
}

/// Writes one partial with the totals, and as many more as the lists of values need. Their links
/// add up to `link`, which is the sum of those that were merged to make the columns.
pub(in crate::stats) fn write(
    header: &str,
    columns: &mut [ColumnSummary],
    needs: impl Iterator<Item = Needs> + Clone,
    mut link: u32,
    partials: &mut Partials<'_, '_>,
) -> Result<()> {
    for bag in columns.iter_mut().filter_map(|column| Some(&mut column.more.as_mut()?.values)) {
        bag.numbers.lists().chain(bag.respelt.lists()).for_each(|(_, list)| list.compact());
    }
    let lists = columns.iter().map(|column| {
        let bag = &column.more.as_ref()?.values;
        Some((
            bag.numbers.iter().peekable(),
            bag.respelt.iter().peekable(),
            bag.texts.iter().peekable(),
        ))
    });
    let mut lists: Vec<_> = lists.collect();
    let mut line = Fields { bytes: Vec::with_capacity(256), ..Fields::default() };
    for number in 0.. {
        let mut has_more = false;
        line.bytes.clear();
        line.bytes.extend_from_slice(header.as_bytes());
        for ((column, needs), lists) in columns.iter().zip(needs.clone()).zip(&mut lists) {
            line.tab();
            match number {
                0 => write_totals(column, needs, &mut line)?,
                _ => write_part("n", 0, &mut line)?,
            }
            if let Some((numbers, respelt, texts)) = lists {
                has_more |= write_piece(" v=", numbers, write_counted, &mut line)?;
                has_more |= write_piece(" r=", respelt, write_counted, &mut line)?;
                has_more |=
                    write_piece(" t=", texts, |text, line| write_text(text, line), &mut line)?;
            }
        }
        // A link is odd, so that no number of copies of one line adds up to nothing.
        let own_link = if has_more { checksum(None, &line.bytes) | 1 } else { link };
        link = link.wrapping_sub(own_link);
        if own_link != 0 {
            line.bytes.extend(LINK.iter().chain(&hex(own_link)));
        }
        let digits = hex(checksum(Some(partials.key()), &line.bytes));
        line.bytes.extend(SEAL.iter().chain(&digits));
        partials.write(Key(Text::new(&line.bytes)))?;
        if !has_more {
            break;
        }
    }
    Ok(())
}

/// Writes a part with the next of `items`, if there are any. Returns whether more are left.
fn write_piece<I: Iterator>(
    start: &str,
    items: &mut Peekable<I>,
    write: impl Fn(I::Item, &mut Fields) -> Result<()>,
    line: &mut Fields,
) -> Result<bool> {
    let (full, mut before) = (line.bytes.len() + PIECE, start);
    while let Some(item) = items.next_if(|_| line.bytes.len() < full) {
        line.bytes.extend_from_slice(std::mem::replace(&mut before, ",").as_bytes());
        write(item, line)?;
    }
    Ok(items.peek().is_some())
}

fn write_counted((number, count): (Number, u64), fields: &mut Fields) -> Result<()> {
    number.emit(fields)?;
    if count == 1 {
        return Ok(());
    }
    fields.bytes.push(b'*');
    count.emit(fields)
}

fn write_text(text: &[u8], fields: &mut Fields) -> Result<()> {
    command::percent_encode(text, |byte| byte > b' ' && byte != b',', &mut fields.bytes);
    Ok(())
}

fn write_part(name: &str, value: impl Emit, fields: &mut Fields) -> Result<()> {
    fields.bytes.extend_from_slice(name.as_bytes());
    fields.bytes.push(b'=');
    value.emit(fields)
}

/// Writes all of a column but its lists of values.
fn write_totals(column: &ColumnSummary, needs: Needs, line: &mut Fields) -> Result<()> {
    write_part("n", column.count, line)?;
    if column.missing > 0 {
        write_part(" m", column.missing, line)?;
    }
    let moments = column.moments();
    if let Some((min, max)) = moments.extremes.filter(|_| needs.has(Needs::NUMBERS)) {
        write_part(" s", moments.sum, line)?;
        write_part(" lo", min, line)?;
        write_part(" hi", max, line)?;
        if needs.has(Needs::SQUARES) {
            write_part(" q", moments.squares, line)?;
        }
    }
    let Some(more) = &column.more else { return Ok(()) };
    if more.missing_or_text > 0 {
        write_part(" w", more.missing_or_text, line)?;
    }
    if more.has_text {
        write_part(" x", 1, line)?;
    }
    if let Some(sketch) = &more.quantiles {
        write_part(" dd", BASE64.encode(sketch.to_bytes()?), line)?;
    }
    for (name, sketch) in [" hll", " hllr", " hllt"].into_iter().zip(&more.distinct) {
        if let Some(sketch) = sketch {
            write_part(name, BASE64.encode(sketch.to_bytes()), line)?;
        }
    }
    Ok(())
}
