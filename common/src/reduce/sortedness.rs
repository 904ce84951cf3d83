//! Tells whether keys arrive sorted, in any of the orders that the usual sorters give.
//!
//! Each is a strict total order. So while all keys keep to one of them, none can have come back.

use std::cmp::Ordering;

use crate::Text;
use crate::text::ABSENT;

/// The orders that the keys so far have kept.
#[derive(Default)]
pub(super) struct Sortedness {
    /// By bytes, as Hadoop sorts.
    bytes: Trend,
    /// By the whole line, in which a TAB follows the key, as `sort` does.
    lines: Trend,
    /// Field by field, each in its own way, as Hive and Spark sort.
    fields: Vec<FieldOrder>,
    fields_broken: bool,
}

/// How one field goes, between keys whose earlier fields are the same.
#[derive(Clone, Default)]
struct FieldOrder {
    as_text: Trend,
    as_number: Trend,
    /// From NULL, which Hive sorts to either end, to the other values.
    from_null: Trend,
}

/// Which way values have gone.
#[derive(Clone, Copy, Default, PartialEq)]
enum Trend {
    #[default]
    Unknown,
    Steady(Ordering),
    Broken,
}

impl Sortedness {
    /// Notes that `next` follows `previous`, and says whether the keys are still sorted.
    pub fn follow(&mut self, previous: Text<'_>, next: Text<'_>) -> bool {
        let shared = previous.shared_with(next);
        let (ours, theirs) = (previous.get(shared), next.get(shared));
        let by_bytes = self.bytes.follow(|| ours.cmp(&theirs));
        let by_lines = self.lines.follow(|| {
            ours.unwrap_or(&b'\t').cmp(theirs.unwrap_or(&b'\t')).then(ours.cmp(&theirs))
        });
        self.fields_broken = self.fields_broken || !self.follow_fields(previous, next, shared);
        by_bytes || by_lines || !self.fields_broken
    }

    /// Follows the field in which two keys part, after `shared` bytes.
    fn follow_fields(&mut self, previous: Text<'_>, next: Text<'_>, shared: usize) -> bool {
        let (mut index, mut start) = (0, 0);
        while let Some(tab) = previous.slice(start..previous.len()).find_any(*b"\t")
            && start + tab < shared
        {
            (index, start) = (index + 1, start + tab + 1);
        }
        if self.fields.len() <= index {
            self.fields.resize(index + 1, FieldOrder::default());
        }
        self.fields[index].follow(field_at(previous, start), field_at(next, start), shared - start)
    }
}

#[inline]
fn field_at(key: Text<'_>, start: usize) -> &[u8] {
    let rest = key.slice(start..key.len());
    &rest.as_bytes()[..rest.find_any(*b"\t").unwrap_or(rest.len())]
}

impl FieldOrder {
    fn follow(&mut self, previous: &[u8], next: &[u8], shared: usize) -> bool {
        if previous == ABSENT || next == ABSENT {
            return self.from_null.follow(|| (next == ABSENT).cmp(&(previous == ABSENT)));
        }
        let as_text = self.as_text.follow(|| previous.get(shared).cmp(&next.get(shared)));
        self.as_number.follow(|| compare_numbers(previous, next)) || as_text
    }
}

impl Trend {
    /// Notes one more step, and says whether all have gone the same way.
    fn follow(&mut self, step: impl FnOnce() -> Ordering) -> bool {
        if *self != Self::Broken {
            let step = step();
            let is_steady = step.is_ne() && [Self::Unknown, Self::Steady(step)].contains(self);
            *self = if is_steady { Self::Steady(step) } else { Self::Broken };
        }
        *self != Self::Broken
    }
}

/// By value, with what is no number first. Ties go by length and then by bytes, which is right for
/// integers too long for a float, and for names such as `k9` and `k10`.
fn compare_numbers(a: &[u8], b: &[u8]) -> Ordering {
    let by_digits = a.len().cmp(&b.len()).then_with(|| a.cmp(b));
    let is_natural = |text: &[u8]| text.iter().all(u8::is_ascii_digit);
    if a.len() == b.len() && is_natural(a) && is_natural(b) {
        return by_digits;
    }
    let value = |text| str::from_utf8(text).ok()?.parse::<f64>().ok();
    match (value(a), value(b)) {
        (Some(a), Some(b)) if a.is_sign_negative() => a.total_cmp(&b).then(by_digits.reverse()),
        (Some(a), Some(b)) => a.total_cmp(&b).then(by_digits),
        (a, b) => a.is_some().cmp(&b.is_some()).then(by_digits),
    }
}
