//! Picks values out of a line of JSON by dotted paths, checking all of it in one pass.

use super::batch::Span;
use crate::Text;

/// The deepest nesting that is read.
pub(super) const DEPTH_LIMIT: usize = 128;

/// The paths that are wanted, as a tree.
#[derive(Default)]
pub(super) struct Paths {
    /// The columns that hold the value here.
    columns: Vec<usize>,
    /// The columns that hold it or any part of it.
    all_columns: Vec<usize>,
    children: Vec<(Box<[u8]>, Paths)>,
}

pub(super) enum Fault {
    /// At this position.
    Syntax(usize),
    TooDeep,
}

type Parsed = Result<usize, Fault>;

impl Paths {
    pub fn new<'a>(paths: impl Iterator<Item = &'a str>) -> Self {
        let mut root = Self::default();
        for (column, path) in paths.enumerate() {
            root.insert(column, &mut path.split('.'));
            // Flattened records have members such as "http.status".
            if path.contains('.') {
                root.insert(column, &mut [path].into_iter());
            }
        }
        root
    }

    fn insert(&mut self, column: usize, steps: &mut dyn Iterator<Item = &str>) {
        self.all_columns.push(column);
        let Some(step) = steps.next() else { return self.columns.push(column) };
        let known = self.children.iter().position(|(name, _)| **name == *step.as_bytes());
        let at = known.unwrap_or_else(|| {
            self.children.push((step.as_bytes().into(), Self::default()));
            self.children.len() - 1
        });
        self.children[at].1.insert(column, steps);
    }

    #[inline(always)]
    fn child(&self, name: &[u8]) -> Option<&Self> {
        let same =
            |other: &[u8]| other.len() == name.len() && other.iter().zip(name).all(|(a, b)| a == b);
        self.children.iter().find(|(other, _)| same(other)).map(|(_, child)| child)
    }

    /// Sets each of `found` to the span of its column's JSON text, if the line that starts at `start`
    /// has it. Returns where the line ends. `block` ends with a line end.
    #[inline(always)]
    pub fn pick(&self, block: &[u8], start: usize, found: &mut [Option<Span>]) -> Parsed {
        found.fill(None);
        let mut line = Line { block, found };
        let end = line.value(line.blanks(start), Some(self), 0)?;
        let end = line.blanks(end);
        if matches!(line.byte(end), b'\n' | b'\r') { Ok(end) } else { Err(Fault::Syntax(end)) }
    }
}

struct Line<'a> {
    block: &'a [u8],
    found: &'a mut [Option<Span>],
}

impl Line<'_> {
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        *self.block.get(at).unwrap_or(&b'\n')
    }

    #[inline(always)]
    fn blanks(&self, mut at: usize) -> usize {
        while matches!(self.byte(at), b' ' | b'\t') {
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
        let end = match self.byte(start) {
            b'"' => self.string(start + 1)?.0,
            b'-' | b'0'..=b'9' => self.number(start)?,
            b'{' | b'[' => self.container(start, paths, depth + 1)?,
            b't' => self.word(start, b"true")?,
            b'f' => self.word(start, b"false")?,
            _ => self.word(start, b"null")?,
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
                paths.and_then(|paths| paths.child(itoa::Buffer::new().format(index).as_bytes()))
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
        name: std::ops::Range<usize>,
        has_escapes: bool,
    ) -> Option<&'p Paths> {
        let child = if has_escapes {
            let mut decoded = Vec::new();
            decode(Text::within(self.block, name), &mut decoded)?;
            paths.child(&decoded)?
        } else {
            paths.child(&self.block[name])?
        };
        // Of two members with one name, the last counts.
        child.all_columns.iter().for_each(|&column| self.found[column] = None);
        Some(child)
    }

    /// Reads a string from just after its opening quote. Returns its end, and whether it has escapes.
    #[inline(always)]
    fn string(&self, mut at: usize) -> Result<(usize, bool), Fault> {
        let mut has_escapes = false;
        loop {
            let rest = Text::within(self.block, at.min(self.block.len())..self.block.len());
            // Past the block's end the bytes read as NUL, which stops the search.
            let stops = crate::simd::controls_or(rest.peek::<32>(), *b"\"\\");
            if stops == 0 {
                at += 32;
                continue;
            }
            at += stops.trailing_zeros() as usize;
            at += match (self.byte(at), self.byte(at + 1)) {
                (b'"', _) => return Ok((at + 1, has_escapes)),
                (b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => 2,
                (b'\\', b'u') if hex(&self.block[at + 2..]).is_some() => 6,
                _ => return Err(Fault::Syntax(at)),
            };
            has_escapes = true;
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
    fn word<const N: usize>(&self, start: usize, word: &[u8; N]) -> Parsed {
        if self.block[start..].first_chunk() == Some(word) {
            Ok(start + N)
        } else {
            Err(Fault::Syntax(start))
        }
    }
}

fn hex(text: &[u8]) -> Option<u16> {
    text.first_chunk::<4>()?
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// Appends the text of a checked string, given without its quotes. `None` for half a surrogate pair.
pub(super) fn decode(mut text: Text<'_>, into: &mut Vec<u8>) -> Option<()> {
    while let Some(at) = text.find_any([b'\\']) {
        text.slice(0..at).append_to(into);
        let (c, length) = match text[at + 1] {
            b'u' => {
                let second = text[at + 6..].strip_prefix(b"\\u").and_then(hex);
                let c = char::decode_utf16(hex(&text[at + 2..]).into_iter().chain(second))
                    .next()?
                    .ok()?;
                (c, 6 * c.len_utf16())
            }
            b'b' => ('\x08', 2),
            b'f' => ('\x0c', 2),
            b'n' => ('\n', 2),
            b'r' => ('\r', 2),
            b't' => ('\t', 2),
            other => (char::from(other), 2),
        };
        into.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        text = text.slice(at + length..text.len());
    }
    text.append_to(into);
    Some(())
}
