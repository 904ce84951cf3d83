//! Checks a line of JSON and finds the wanted values in it, all in one pass.

use std::ops::Range;

use super::paths::{PathNode, Paths};
use super::strings::{Stops, decode, hex};
use super::unseen::Unseen;
use crate::Text;
use crate::rows::batch::{CellSpan, span};

/// The deepest nesting that is read.
pub(super) const DEPTH_LIMIT: usize = 128;

pub(super) enum JsonFault {
    /// At this position.
    Syntax(usize),
    TooDeep,
}

type Parsed = Result<usize, JsonFault>;

pub(super) struct JsonLine<'a> {
    pub block: &'a [u8],
    pub paths: &'a Paths,
    /// The JSON text at each path.
    pub found: &'a mut [Option<CellSpan>],
    pub unseen: &'a mut Unseen,
    pub stops: &'a mut Stops,
}

impl<'a> JsonLine<'a> {
    /// Reads the line at `start`.
    #[inline]
    pub fn read(&mut self, start: usize) -> Result<(), JsonFault> {
        let end = self.value(self.blanks(start), Some(self.paths.root()), 0)?;
        let end = self.blanks(end);
        if matches!(self.byte(end), b'\n' | b'\r') { Ok(()) } else { Err(JsonFault::Syntax(end)) }
    }

    #[inline]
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
                return Err(JsonFault::Syntax(at));
            }
        }
        Ok(at + 1)
    }

    /// Reads the value at `start`, and returns its end.
    #[inline(always)]
    fn value(&mut self, start: usize, node: Option<&PathNode>, depth: usize) -> Parsed {
        let first = self.byte(start);
        let end = if first == b'"' {
            self.string(start + 1)?.0
        } else if first <= b'9' {
            match self.number(start) {
                Ok(end) => end,
                Err(fault) => self.odd_float(start).ok_or(fault)?,
            }
        } else if matches!(first, b'{' | b'[') {
            self.container(start, node, depth + 1)?
        } else {
            self.word(start)?
        };
        for &column in node.map_or(&[][..], |node| &node.columns) {
            self.found[column] = Some(span(start..end));
        }
        Ok(end)
    }

    fn container(&mut self, start: usize, node: Option<&PathNode>, depth: usize) -> Parsed {
        if depth > DEPTH_LIMIT {
            return Err(JsonFault::TooDeep);
        }
        let is_object = self.byte(start) == b'{';
        let close = if is_object { b'}' } else { b']' };
        let mut at = self.blanks(start + 1);
        if self.byte(at) == close {
            return Ok(at + 1);
        }
        let mut edges_taken = 0;
        for index in 0usize.. {
            let child = if is_object {
                let name = self.expect(at, b'"')?;
                let (end, has_escapes) = self.string(name)?;
                at = self.expect(end, b':')?;
                match node {
                    Some(node) => self
                        .member(node, name..end - 1, has_escapes, at, depth)
                        .map(|edge| self.enter(node, edge, &mut edges_taken)),
                    None => None,
                }
            } else {
                node.and_then(|node| {
                    let edge =
                        node.edge(Text::new(itoa::Buffer::new().format(index).as_bytes()))?;
                    Some(self.paths.follow(node, edge))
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

    /// The edge for the member with this name, whose value follows `colon`.
    #[inline(always)]
    fn member(
        &mut self,
        node: &PathNode,
        span: Range<usize>,
        has_escapes: bool,
        colon: usize,
        depth: usize,
    ) -> Option<usize> {
        if has_escapes {
            return self.escaped_member(node, span, colon, depth);
        }
        self.named_member(node, Text::within(self.block, span), colon, depth)
    }

    #[cold]
    fn escaped_member(
        &mut self,
        node: &PathNode,
        span: Range<usize>,
        colon: usize,
        depth: usize,
    ) -> Option<usize> {
        let mut decoded = Vec::new();
        decode(Text::within(self.block, span), &mut decoded)?;
        self.named_member(node, Text::new(&decoded), colon, depth)
    }

    #[inline(always)]
    fn named_member(
        &mut self,
        node: &PathNode,
        name: Text<'_>,
        colon: usize,
        depth: usize,
    ) -> Option<usize> {
        let edge = node.edge(name);
        if edge.is_none() && self.unseen.may_be_near(node, name) {
            self.try_near_names(node, name, colon, depth);
        }
        edge
    }

    /// Follows an edge. `taken` has a bit for each one that this object has led along.
    #[inline(always)]
    fn enter(&mut self, node: &PathNode, edge: usize, taken: &mut u64) -> &'a PathNode {
        let (child, bit) = (self.paths.follow(node, edge), 1 << (edge % 64));
        if *taken & bit != 0 {
            // Of two members with one name, the last counts.
            child.all_columns.iter().for_each(|&column| self.found[column] = None);
        }
        *taken |= bit;
        child
    }

    /// Looks for unseen paths in a member of `parent`, as if it had each wanted name near its own.
    #[cold]
    #[inline(never)]
    fn try_near_names(&mut self, parent: &PathNode, name: Text<'_>, colon: usize, depth: usize) {
        let Self { block, paths, .. } = *self;
        for edge in self.unseen.edges_near(paths, parent, name) {
            let (wanted, mut found) = (paths.follow(parent, edge), vec![None; self.found.len()]);
            let mut detour = JsonLine {
                block,
                paths,
                found: &mut found,
                unseen: self.unseen,
                stops: self.stops,
            };
            // A fault comes up again when the value is read in earnest.
            let _ = detour.value(detour.blanks(colon), Some(wanted), depth);
            self.stops.rewind();
            let dot = if parent.path.is_empty() { "" } else { "." };
            let actual = format!("{}{dot}{}", parent.path, String::from_utf8_lossy(&name));
            self.unseen.suggest(&found, &wanted.path, &actual);
        }
    }

    /// Reads a string from just after its opening quote. Returns its end, and whether it has escapes.
    #[inline(always)]
    fn string(&mut self, start: usize) -> Result<(usize, bool), JsonFault> {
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
                _ => return Err(JsonFault::Syntax(at)),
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
        if at > start { Ok(at) } else { Err(JsonFault::Syntax(at)) }
    }

    #[inline]
    fn word(&self, start: usize) -> Parsed {
        match self.block[start..] {
            [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => Ok(start + 4),
            [b'f', b'a', b'l', b's', b'e', ..] => Ok(start + 5),
            _ => self.odd_float(start).ok_or(JsonFault::Syntax(start)),
        }
    }

    /// The end of what Python writes for a float that JSON has no spelling for.
    #[cold]
    fn odd_float(&self, start: usize) -> Option<usize> {
        let is_here = |word: &&str| self.block[start..].starts_with(word.as_bytes());
        ["NaN", "Infinity", "-Infinity"].into_iter().find(is_here).map(|word| start + word.len())
    }
}
