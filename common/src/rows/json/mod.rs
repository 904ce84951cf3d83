//! Picks values out of a line of JSON by dotted paths, checking all of it in one pass.

mod paths;
mod strings;

use std::ops::Range;

use paths::Paths;
pub(super) use strings::decode;
use strings::{Stops, hex};

use super::batch::Span;
use crate::Text;

/// The deepest nesting that is read.
pub(super) const DEPTH_LIMIT: usize = 128;

pub(super) enum Fault {
    /// At this position.
    Syntax(usize),
    TooDeep,
}

type Parsed = Result<usize, Fault>;

/// Picks some columns out of each line of a block.
pub(super) struct Picker {
    paths: Paths,
    /// For each column, what was found at its path, and in a member named as the whole path is.
    found: Vec<Option<Span>>,
    stops: Stops,
}

impl Picker {
    pub fn new(columns: &[&str]) -> Self {
        let mut paths = Paths::default();
        for (column, path) in columns.iter().enumerate() {
            paths.insert(2 * column, &mut path.split('.'));
            // Flattened records have members such as "http.status".
            if path.contains('.') {
                paths.insert(2 * column + 1, &mut [*path].into_iter());
            }
        }
        Self { paths, found: vec![None; 2 * columns.len()], stops: Stops::new() }
    }

    /// Readies the picker for a new block, which ends with a line end.
    pub fn begin(&mut self) {
        self.stops.rewind();
    }

    /// The span of each column's JSON text, where the line that starts at `start` has it.
    #[inline(always)]
    pub fn pick(
        &mut self,
        block: &[u8],
        start: usize,
    ) -> Result<impl Iterator<Item = Option<Span>>, Fault> {
        self.found.fill(None);
        let mut line = Line { block, found: &mut self.found, stops: &mut self.stops };
        let end = line.value(line.blanks(start), Some(&self.paths), 0)?;
        let end = line.blanks(end);
        if !matches!(line.byte(end), b'\n' | b'\r') {
            return Err(Fault::Syntax(end));
        }
        Ok(self.found.as_chunks().0.iter().map(|[nested, flattened]| nested.or(*flattened)))
    }
}

struct Line<'a> {
    block: &'a [u8],
    found: &'a mut [Option<Span>],
    stops: &'a mut Stops,
}

impl Line<'_> {
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        *self.block.get(at).unwrap_or(&b'\n')
    }

    #[inline(always)]
    fn blanks(&self, mut at: usize) -> usize {
        while self.byte(at) <= b' ' && matches!(self.byte(at), b' ' | b'\t') {
            at += 1;
        }
        at
    }

    /// The position past `wanted`, which may come after blanks.
    #[inline(always)]
    fn expect(&self, mut at: usize, wanted: u8) -> Parsed {
        if self.byte(at) != wanted {
            at = self.blanks(at);
            if self.byte(at) != wanted {
                return Err(Fault::Syntax(at));
            }
        }
        Ok(at + 1)
    }

    /// Reads the value at `start`, and returns its end.
    #[inline(always)]
    fn value(&mut self, start: usize, paths: Option<&Paths>, depth: usize) -> Parsed {
        let first = self.byte(start);
        let end = if first == b'"' {
            self.string(start + 1)?.0
        } else if first <= b'9' {
            self.number(start)?
        } else if matches!(first, b'{' | b'[') {
            self.container(start, paths, depth + 1)?
        } else {
            self.word(start)?
        };
        for &column in paths.map_or(&[][..], |paths| &paths.columns) {
            self.found[column] = Some((start, end));
        }
        Ok(end)
    }

    fn container(&mut self, start: usize, paths: Option<&Paths>, depth: usize) -> Parsed {
        if depth > DEPTH_LIMIT {
            return Err(Fault::TooDeep);
        }
        let is_object = self.byte(start) == b'{';
        let close = if is_object { b'}' } else { b']' };
        let mut at = self.blanks(start + 1);
        if self.byte(at) == close {
            return Ok(at + 1);
        }
        for index in 0usize.. {
            let child = if is_object {
                let name = self.expect(at, b'"')?;
                let (end, has_escapes) = self.string(name)?;
                at = self.expect(end, b':')?;
                paths.and_then(|paths| self.member(paths, name..end - 1, has_escapes))
            } else {
                paths.and_then(|paths| {
                    paths.child(Text::new(itoa::Buffer::new().format(index).as_bytes()))
                })
            };
            at = self.value(self.blanks(at), child, depth)?;
            match self.expect(at, b',') {
                Ok(next) => at = next,
                Err(_) => break,
            }
        }
        self.expect(at, close)
    }

    #[inline(always)]
    fn member<'p>(
        &mut self,
        paths: &'p Paths,
        name: Range<usize>,
        has_escapes: bool,
    ) -> Option<&'p Paths> {
        let child = if has_escapes {
            let mut decoded = Vec::new();
            decode(Text::within(self.block, name), &mut decoded)?;
            paths.child(Text::new(&decoded))?
        } else {
            paths.child(Text::within(self.block, name))?
        };
        // Of two members with one name, the last counts.
        child.all_columns.iter().for_each(|&column| self.found[column] = None);
        Some(child)
    }

    /// Reads a string from just after its opening quote. Returns its end, and whether it has escapes.
    #[inline(always)]
    fn string(&mut self, start: usize) -> Result<(usize, bool), Fault> {
        let stop = self.stops.next(self.block, start);
        if self.byte(stop) == b'"' {
            Ok((stop + 1, false))
        } else {
            Ok((self.escaped_string(stop)?, true))
        }
    }

    /// Reads the rest of a string from its first stop.
    #[inline(never)]
    fn escaped_string(&mut self, mut at: usize) -> Parsed {
        loop {
            let length = match (self.byte(at), self.byte(at + 1)) {
                (b'"', _) => return Ok(at + 1),
                (b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => 2,
                (b'\\', b'u') if hex(&self.block[at + 2..]).is_some() => 6,
                _ => return Err(Fault::Syntax(at)),
            };
            at = self.stops.seek(self.block, at + length);
        }
    }

    #[inline(always)]
    fn number(&self, start: usize) -> Parsed {
        let mut at = start + usize::from(self.byte(start) == b'-');
        at = if self.byte(at) == b'0' { at + 1 } else { self.digits(at)? };
        if self.byte(at) == b'.' {
            at = self.digits(at + 1)?;
        }
        if self.byte(at).eq_ignore_ascii_case(&b'e') {
            at = self.digits(at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-')))?;
        }
        Ok(at)
    }

    #[inline(always)]
    fn digits(&self, start: usize) -> Parsed {
        let mut at = start;
        while self.byte(at).is_ascii_digit() {
            at += 1;
        }
        if at > start { Ok(at) } else { Err(Fault::Syntax(at)) }
    }

    #[inline(always)]
    fn word(&self, start: usize) -> Parsed {
        match self.block[start..] {
            [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => Ok(start + 4),
            [b'f', b'a', b'l', b's', b'e', ..] => Ok(start + 5),
            _ => Err(Fault::Syntax(start)),
        }
    }
}
