//! Regular expressions that never match across a line end, so that whole blocks can be searched.

mod chars;
mod literal;
pub(crate) mod options;
mod shortcut;
mod strays;

use std::ops::Range;

use literal::RequiredLiteral;
use regex_automata::meta::{Cache, Regex};
#[cfg(feature = "rows")]
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Input as Search, PatternID};
use regex_syntax::hir::{
    Capture, Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind,
    Look,
};
use shortcut::{CaptureSlot, Shortcut};

use self::strays::{Dependence, PatchedText};
use crate::output::{ESCAPED, escape};
use crate::{Emit, Error, Fields, Input, Key, Output, Result, Text, split};

/// After this many bytes without a match, the engine's skipping beats the shortcut's steady pace.
const SHORTCUT_REACH: usize = 512;

/// How far ahead a line's end is looked for.
const LINE_END_REACH: usize = 4096;

/// Each step of the shortcut holds tables, which a huge pattern would multiply.
const LONGEST_FOR_SHORTCUT: usize = 1000;

const ENGINE_CACHE: usize = 8 << 20;

/// A compiled regular expression, in the syntax of the `regex` crate. `^` and `$` match at each
/// line's start and end.
#[derive(Clone)]
pub struct Pattern {
    regex: Regex,
    cache: Cache,
    literal: Option<RequiredLiteral>,
    shortcut: Option<Shortcut>,
    strays: Dependence,
    /// Whether the last match was near enough to the one before to try the shortcut again.
    dense: bool,
    /// The start and end of each group of the last match.
    slots: Vec<CaptureSlot>,
}

impl Pattern {
    /// Compiles `pattern`. A faulty one is a usage error.
    pub fn new(pattern: &str, ignore_case: bool) -> Result<Self> {
        Self::compile(pattern, ignore_case, within_line)
    }

    /// A pattern for whole fields, which may hold line ends.
    #[cfg(feature = "rows")]
    pub(crate) fn for_fields(pattern: &str) -> Result<Self> {
        Self::compile(pattern, false, Some)
    }

    fn compile(pattern: &str, ignore_case: bool, adapt: fn(Hir) -> Option<Hir>) -> Result<Self> {
        let faulty = |cause: &dyn std::fmt::Display| {
            Error::usage(format!("the pattern `{pattern}` is faulty: {cause}"))
        };
        let mut parser =
            regex_syntax::ParserBuilder::new().utf8(false).case_insensitive(ignore_case).build();
        let hir = parser.parse(pattern).map_err(|error| match &error {
            regex_syntax::Error::Parse(error) => faulty(error.kind()),
            regex_syntax::Error::Translate(error) => faulty(error.kind()),
            error => faulty(error),
        })?;
        let hir = adapt(hir)
            .ok_or_else(|| faulty(&"a match never spans lines, so it cannot hold CR or LF"))?;
        let config = Regex::config().utf8_empty(false).hybrid_cache_capacity(ENGINE_CACHE);
        let regex =
            Regex::builder().configure(config).build_from_hir(&hir).map_err(|error| match error
                .size_limit()
            {
                Some(limit) => {
                    faulty(&format!("it compiles to more than the limit of {} MiB", limit >> 20))
                }
                None => faulty(&error),
            })?;
        let slots = vec![None; regex.group_info().slot_len()];
        let shortcut =
            (pattern.len() <= LONGEST_FOR_SHORTCUT).then(|| Shortcut::new(&hir)).flatten();
        Ok(Self {
            cache: regex.create_cache(),
            regex,
            literal: RequiredLiteral::new(&hir),
            shortcut,
            strays: Dependence::of(pattern, &hir),
            dense: true,
            slots,
        })
    }

    /// The number of the group with this number or name. Group 0 is the whole match.
    pub fn group(&self, name: &str) -> Result<usize> {
        let groups = self.regex.group_info();
        let count = groups.group_len(PatternID::ZERO);
        let number = name.parse().ok().filter(|&number| number < count);
        number.or_else(|| groups.to_index(PatternID::ZERO, name)).ok_or_else(|| {
            Error::usage(format!(
                "the pattern has no group {name}; it has {} in parentheses",
                count - 1
            ))
        })
    }

    /// Where `group` lay in the last match, if it took part.
    #[inline]
    pub(crate) fn span(&self, group: usize) -> Option<Range<usize>> {
        Some(self.slots[2 * group]?.get()..self.slots[2 * group + 1]?.get())
    }

    /// Finds the first match from `from` on, and the groups up to number `last_group`.
    #[inline(always)]
    fn find(&mut self, text: &[u8], from: usize, last_group: usize) -> Option<Range<usize>> {
        let slots = &mut self.slots[..2 * last_group + 2];
        // No match starts before `at`.
        let mut at = from;
        while at <= text.len() {
            let (start, end) = match &self.literal {
                Some(literal) => literal.next_stretch(text, at)?,
                None => (at, text.len().min(at + if self.dense { SHORTCUT_REACH } else { 0 })),
            };
            at = match self
                .shortcut
                .as_ref()
                .map_or(Err(start), |shortcut| shortcut.search(text, start, end, slots))
            {
                Ok(found) => return Some(found),
                Err(undecided) => undecided,
            };
            if self.literal.is_some() && at >= end {
                continue;
            }
            // With a required literal, the engine need look no further than the line's end.
            let nearby = &text[at..text.len().min(at + LINE_END_REACH)];
            let line_end =
                self.literal.as_ref().and_then(|_| memchr::memchr2(b'\n', b'\r', nearby));
            let limit = line_end.map_or(text.len(), |length| at + length);
            slots.fill(None);
            if self
                .regex
                .search_slots_with(&mut self.cache, &Search::new(text).range(at..limit), slots)
                .is_some()
            {
                let found = self.span(0)?;
                self.dense = found.start - from < SHORTCUT_REACH;
                return Some(found);
            }
            at = limit + 1;
        }
        None
    }

    /// Finds the first match in `line`, and the groups up to number `last_group`.
    #[cfg(feature = "rows")]
    #[inline]
    pub(crate) fn find_in_line(&mut self, line: Text<'_>, last_group: usize) -> Result<bool> {
        if !self.strays.casts_doubt_on(&line) {
            return Ok(self.find(&line, 0, last_group).is_some());
        }
        let groups = self.strays.agreed(line, |reading| {
            self.find(&reading.text, 0, last_group)?;
            let span = |group| self.span(group).map(|span| reading.original(span));
            Some((0..=last_group).map(span).collect::<Vec<_>>())
        })?;
        for (slots, span) in self.slots.as_chunks_mut().0.iter_mut().zip(groups.iter().flatten()) {
            let ends = span.as_ref().map(|span| [span.start, span.end].map(NonMaxUsize::new));
            *slots = ends.unwrap_or_default();
        }
        Ok(groups.is_some())
    }

    /// Whether the pattern matches anywhere in `text`.
    #[cfg(feature = "rows")]
    pub(crate) fn is_match(&mut self, text: Text<'_>) -> Result<bool> {
        let mut search = |text: &[u8]| {
            let search = Search::new(text).earliest(true);
            self.regex.search_half_with(&mut self.cache, &search).is_some()
        };
        if self.strays.casts_doubt_on(&text) {
            self.strays.agreed(text, |reading| search(&reading.text))
        } else {
            Ok(search(&text))
        }
    }

    /// The span of `group` in the next match that is not empty. Moves `from` past the match.
    #[inline]
    fn next_span(&mut self, text: &[u8], from: &mut usize, group: usize) -> Option<Range<usize>> {
        while *from < text.len() {
            let found = self.find(text, *from, group)?;
            *from = found.end + usize::from(found.is_empty());
            if let Some(span) = self.span(group).filter(|_| !found.is_empty()) {
                return Some(span);
            }
        }
        None
    }

    /// The spans of `group` in all matches in a line with stray bytes.
    fn spans_despite_strays(&mut self, line: Text<'_>, group: usize) -> Result<Vec<Range<usize>>> {
        self.strays.agreed(line, |reading: &PatchedText| {
            let mut from = 0;
            let spans = std::iter::from_fn(|| self.next_span(&reading.text, &mut from, group));
            spans.map(|span| reading.original(span)).collect()
        })
    }
}

impl Input<'_> {
    /// Hands `each` the text of `group` in every match of `pattern`. Empty matches are passed over.
    #[inline]
    pub fn matches(
        self,
        pattern: &mut Pattern,
        group: usize,
        out: &mut Output<'_>,
        mut each: impl FnMut(Match<'_>, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        self.blocks_to_search(out, |blocks, out| {
            let block = blocks.block();
            let mut emit = |span: Range<usize>| {
                let start = span.start;
                each(Match(Text::within(block, span)), out)
                    .map_err(|error| blocks.locate(error, start))
            };
            let mut from = 0;
            while from < block.len() {
                // The lines before the next one with stray bytes are searched as a whole.
                let sound = pattern.strays.sound_lines(block, from);
                while let Some(span) = pattern.next_span(&block[..sound], &mut from, group) {
                    emit(span)?;
                }
                let Some(line) = split::lines(&block[sound..]).next() else { break };
                let spans = pattern.spans_despite_strays(line, group);
                for span in spans.map_err(|error| blocks.locate(error, sound))? {
                    emit(sound + span.start..sound + span.end)?;
                }
                from = split::after_line(block, sound + line.len());
            }
            Ok(())
        })
    }
}

/// The text of a match. Emitting it escapes TAB and backslash.
#[derive(Clone, Copy)]
pub struct Match<'a>(Text<'a>);

impl<'a> Match<'a> {
    /// The text as it stood in the input.
    pub fn text(self) -> Text<'a> {
        self.0
    }
}

impl Emit for Match<'_> {
    #[inline(always)]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        match self.as_key() {
            Some(plain) => plain.0.append_to(&mut fields.bytes),
            None => escape(self.0, &mut fields.bytes),
        }
        Ok(())
    }

    #[inline]
    fn as_key(&self) -> Option<Key<'_>> {
        (!self.0.holds_any(ESCAPED)).then_some(Key(self.0))
    }
}

/// Takes CR and LF out of every class, and anchors to lines. `None` if a literal holds either.
fn within_line(hir: Hir) -> Option<Hir> {
    let all = |parts: Vec<Hir>| parts.into_iter().map(within_line).collect::<Option<Vec<_>>>();
    Some(match hir.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) if memchr::memchr2(b'\n', b'\r', &literal.0).is_some() => {
            return None;
        }
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Class(Class::Unicode(mut class)) => {
            class.difference(&ClassUnicode::new(
                ['\n', '\r'].map(|end| ClassUnicodeRange::new(end, end)),
            ));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(Class::Bytes(mut class)) => {
            class.difference(&ClassBytes::new(b"\n\r".map(|end| ClassBytesRange::new(end, end))));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Look(Look::Start | Look::StartLF) => Hir::look(Look::StartCRLF),
        HirKind::Look(Look::End | Look::EndLF) => Hir::look(Look::EndCRLF),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Repetition(repetition) => {
            Hir::repetition(repetition.with(within_line((*repetition.sub).clone())?))
        }
        HirKind::Capture(capture) => {
            Hir::capture(Capture { sub: Box::new(within_line(*capture.sub)?), ..capture })
        }
        HirKind::Concat(parts) => Hir::concat(all(parts)?),
        HirKind::Alternation(parts) => Hir::alternation(all(parts)?),
    })
}

/// The class of a pattern that matches exactly one character.
fn as_class(hir: &Hir) -> Option<Class> {
    match hir.kind() {
        HirKind::Class(class) => Some(class.clone()),
        HirKind::Literal(literal) => {
            let c = str::from_utf8(&literal.0).ok()?.parse().ok()?;
            Some(Class::Unicode(ClassUnicode::new([ClassUnicodeRange::new(c, c)])))
        }
        _ => None,
    }
}
