//! A shortcut past the regex engine for the patterns that people write for logs and tokens.
//!
//! It follows only the path that a backtracking matcher would try first, less the choices that the
//! next byte rules out. If that path matches, it is the match that the engine would find, at a
//! fraction of the cost. If it does not, the engine has the last word.
//!
//! Without it, `regex-mapper` takes 2.9 times as long for `[A-Z][a-z]+` and 1.9 times for IP
//! addresses, and patterns with groups take 4 to 5 times as long on an access log.

use std::ops::Range;

use regex_automata::util::look::{Look, LookMatcher};
use regex_automata::util::primitives::NonMaxUsize;
use regex_syntax::hir::{Hir, HirKind, Repetition};

use super::chars::{ByteSet, Chars, as_ranges};
use crate::simd::ByteRanges;

/// How often failures may go over a stretch, and how many bytes more, before the engine takes over.
const RESCANS: usize = 4;
const SPARE_RESCAN: usize = 256;

pub(super) type CaptureSlot = Option<NonMaxUsize>;

#[derive(Clone)]
pub(super) struct Shortcut {
    steps: Vec<MatchStep>,
    /// The pairs of bytes that can start a match. In most scripts the first byte alone says little.
    starts: Box<[bool; 1 << 16]>,
    /// The first bytes of those pairs, where they can be searched for many at a time.
    first_bytes: Option<ByteRanges>,
    /// Whether there is no other path, so that a failure is final too.
    is_exhaustive: bool,
    /// Whether no match can start inside a character, as one of single bytes may.
    is_utf8: bool,
    looks: LookMatcher,
}

#[derive(Clone)]
enum MatchStep {
    Literal(Box<[u8]>),
    Run {
        chars: Box<Chars>,
        min: usize,
        max: usize,
        lazy: bool,
    },
    /// Notes the position in a capture slot.
    Mark(usize),
    Look(Look),
    /// Alternatives, each with the bytes that it can start with.
    Choice(Vec<(ByteSet, Vec<MatchStep>)>),
}

impl Shortcut {
    /// `None` for a pattern that repeats anything but a character.
    pub fn new(hir: &Hir) -> Option<Self> {
        let mut steps = Vec::new();
        compile(hir, &mut steps)?;
        let is_exhaustive = stop_lazy_runs(&mut steps);
        Some(Self {
            starts: starting_pairs(&steps),
            first_bytes: as_ranges(&starts(&steps)),
            steps,
            is_exhaustive,
            is_utf8: hir.properties().is_utf8(),
            looks: LookMatcher::new(),
        })
    }

    /// The first match that starts in `from..to`, with its groups in `slots`. Or else the first
    /// position that is left undecided, which is `to` or more if there is no such match.
    #[inline(always)]
    pub fn search(
        &self,
        text: &[u8],
        mut from: usize,
        to: usize,
        slots: &mut [CaptureSlot],
    ) -> Result<Range<usize>, usize> {
        // Failures may go over the same text again and again, which the engine never does.
        let mut allowance = RESCANS * (to - from) + SPARE_RESCAN;
        loop {
            if let Some(first_bytes) = &self.first_bytes {
                from += first_bytes.skip_others(&text[from..to.min(text.len())]);
            }
            let pairs = text[from..text.len().min(to + 1)].array_windows();
            let skipped = pairs
                .take_while(|&&pair| !self.starts[usize::from(u16::from_le_bytes(pair))])
                .count();
            let start = from + skipped;
            if start >= to {
                return Err(start);
            }
            slots[2..].fill(None);
            match self.take(&self.steps, text, start, slots) {
                Ok(end) => {
                    (slots[0], slots[1]) = (NonMaxUsize::new(start), NonMaxUsize::new(end));
                    return Ok(start..end);
                }
                Err(reached) if self.is_exhaustive && reached - start < allowance => {
                    allowance -= reached - start;
                    from = self.after_failure(text, start).min(to);
                }
                Err(_) => return Err(start),
            }
        }
    }

    /// The next start worth trying. One inside a leading run would only fail in the same way.
    #[inline]
    fn after_failure(&self, text: &[u8], start: usize) -> usize {
        match self.steps.first() {
            Some(MatchStep::Run { chars, max: usize::MAX, .. }) if self.is_utf8 => {
                chars.run(text, start, 1, usize::MAX).unwrap_or(start + 1)
            }
            _ => start + 1,
        }
    }

    #[inline(always)]
    fn take(
        &self,
        steps: &[MatchStep],
        text: &[u8],
        mut at: usize,
        slots: &mut [CaptureSlot],
    ) -> Result<usize, usize> {
        for step in steps {
            match step {
                MatchStep::Literal(bytes) => {
                    for &byte in bytes {
                        if text.get(at) != Some(&byte) {
                            return Err(at);
                        }
                        at += 1;
                    }
                }
                MatchStep::Run { chars, min, max, .. } => at = chars.run(text, at, *min, *max)?,
                MatchStep::Mark(slot) => {
                    if let Some(slot) = slots.get_mut(*slot) {
                        *slot = NonMaxUsize::new(at);
                    }
                }
                MatchStep::Look(look) if self.looks.matches(*look, text, at) => {}
                MatchStep::Look(_) => return Err(at),
                MatchStep::Choice(alternatives) => {
                    at = self.choose(alternatives, text, at, slots)?
                }
            }
        }
        Ok(at)
    }

    fn choose(
        &self,
        alternatives: &[(ByteSet, Vec<MatchStep>)],
        text: &[u8],
        at: usize,
        slots: &mut [CaptureSlot],
    ) -> Result<usize, usize> {
        let next = usize::from(*text.get(at).unwrap_or(&b'\n'));
        let (_, steps) = alternatives.iter().find(|(starts, _)| starts[next]).ok_or(at)?;
        self.take(steps, text, at, slots)
    }
}

fn compile(hir: &Hir, steps: &mut Vec<MatchStep>) -> Option<()> {
    let run = |class, min, max, lazy| MatchStep::Run {
        chars: Box::new(Chars::new(class)),
        min,
        max,
        lazy,
    };
    let alternative = |hir| {
        let mut steps = Vec::new();
        compile(hir, &mut steps)?;
        stop_lazy_runs(&mut steps);
        Some((starts(&steps), steps))
    };
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(literal) => steps.push(MatchStep::Literal(literal.0.clone())),
        HirKind::Class(class) => steps.push(run(class, 1, 1, false)),
        HirKind::Look(look) => steps.push(MatchStep::Look(Look::from_repr(look.as_repr())?)),
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| compile(part, steps))?,
        HirKind::Alternation(parts) => {
            steps.push(MatchStep::Choice(parts.iter().map(alternative).collect::<Option<_>>()?))
        }
        HirKind::Capture(capture) => {
            steps.push(MatchStep::Mark(capture.index as usize * 2));
            compile(&capture.sub, steps)?;
            steps.push(MatchStep::Mark(capture.index as usize * 2 + 1));
        }
        HirKind::Repetition(Repetition { min, max, greedy, sub }) => {
            let (min, max) = (*min as usize, max.map_or(usize::MAX, |max| max as usize));
            match super::as_class(sub) {
                Some(class) if *greedy => steps.push(run(&class, min, max, false)),
                Some(class) => {
                    steps.extend([run(&class, min, min, false), run(&class, 0, max - min, true)])
                }
                None if *greedy && (min, max) == (0, 1) => {
                    steps.push(MatchStep::Choice(vec![
                        alternative(sub)?,
                        ([true; 256], Vec::new()),
                    ]));
                }
                None => return None,
            }
        }
    }
    Some(())
}

/// Ends each lazy run where the following steps could start. Returns whether the steps leave no
/// choice at all.
fn stop_lazy_runs(steps: &mut [MatchStep]) -> bool {
    let mut exhaustive = true;
    for index in (0..steps.len()).rev() {
        let (step, rest) = steps[index..].split_first_mut().expect("the index is in range");
        let following = starts(rest);
        match step {
            MatchStep::Run { chars, lazy: true, .. } => {
                chars.exclude(&following);
                exhaustive = false;
            }
            MatchStep::Run { chars, min, max, .. } if *min < *max => {
                let is_last = rest.iter().all(|step| matches!(step, MatchStep::Mark(_)));
                exhaustive &= is_last
                    || !(0..256)
                        .any(|byte| following[byte] && (chars.single[byte] || chars.leads[byte]));
            }
            MatchStep::Choice(_) => exhaustive = false,
            _ => {}
        }
    }
    exhaustive
}

/// The bytes that can be next where `steps` match: all, if they can match nothing.
fn starts(steps: &[MatchStep]) -> ByteSet {
    let mut set = [false; 256];
    let mut add =
        |other: &ByteSet| set.iter_mut().zip(other).for_each(|(ours, theirs)| *ours |= theirs);
    for step in steps {
        match step {
            MatchStep::Literal(bytes) => {
                add(&std::array::from_fn(|byte| byte == usize::from(bytes[0])))
            }
            MatchStep::Run { chars, .. } => {
                [&chars.single, &chars.leads].into_iter().for_each(&mut add)
            }
            MatchStep::Choice(alternatives) => {
                alternatives.iter().for_each(|(starts, _)| add(starts))
            }
            MatchStep::Mark(_) | MatchStep::Look(_) => continue,
        }
        if !matches!(step, MatchStep::Run { min: 0, .. }) {
            return set;
        }
    }
    [true; 256]
}

/// Like [`starts`], but by the first byte plus 256 times the second.
fn starting_pairs(steps: &[MatchStep]) -> Box<[bool; 1 << 16]> {
    let mut pairs = starts(steps).repeat(256);
    if let Some(MatchStep::Run { chars, min: 1.., .. }) =
        steps.iter().find(|step| !matches!(step, MatchStep::Mark(_)))
    {
        // The characters that UTF-8 spells in two bytes.
        for code in (0x80..0x800).filter(|code| chars.leads[0xc0 | code >> 6]) {
            pairs[0xc0 | code >> 6 | (0x80 | code & 0x3f) << 8] = chars.has(code);
        }
    }
    pairs.try_into().expect("there are 256 times 256")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_inside_a_leading_run_of_characters() {
        let mut parser = regex_syntax::ParserBuilder::new().utf8(false).build();
        let shortcut = Shortcut::new(&parser.parse(r"[éя]*(?-u:\xA9)").unwrap()).unwrap();
        assert_eq!(shortcut.search("éé\n".as_bytes(), 0, 4, &mut [None; 2]), Ok(1..2));
    }
}
