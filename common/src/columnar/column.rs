//! One column of a batch.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{ColumnValues, Kind};
use crate::Text;
use crate::number::NumberColumn;
use crate::tally::Codes;
use crate::text::{ABSENT, Texts};

/// A value for each row of a batch: either a list of them, or codes into such a list.
#[derive(Default)]
pub struct Column {
    values: Rc<ColumnValues>,
    codes: Vec<u32>,
    is_coded: bool,
    /// Tells a dictionary that lasts from all others.
    dictionary: Option<u64>,
    /// The span of each code's text, once it is asked for.
    spans: OnceCell<Vec<[u32; 2]>>,
}

impl Column {
    /// Empties the column, and lends a list to fill with a value for each row.
    pub fn list(&mut self, kind: Kind) -> &mut ColumnValues {
        (self.is_coded, self.dictionary, self.spans) = Default::default();
        if Rc::get_mut(&mut self.values).is_none() {
            self.values = Rc::default();
        }
        let values = Rc::get_mut(&mut self.values).expect("the list is the column's own");
        values.clear(kind);
        values
    }

    /// Makes that list a dictionary, and lends its codes to fill with one for each row.
    pub fn code_list(&mut self) -> &mut Vec<u32> {
        (self.is_coded, self.spans) = (true, OnceCell::new());
        self.codes.clear();
        &mut self.codes
    }

    /// The same for a dictionary that lasts for many batches. It has one value, or ends with null.
    pub fn code_into(&mut self, dictionary: &Rc<ColumnValues>) -> &mut Vec<u32> {
        static DICTIONARIES: AtomicU64 = AtomicU64::new(0);
        if !Rc::ptr_eq(&self.values, dictionary) {
            (self.values, self.dictionary) =
                (dictionary.clone(), Some(DICTIONARIES.fetch_add(1, Relaxed)));
        }
        self.code_list()
    }

    /// Keeps only these rows, which ascend.
    pub(crate) fn retain(&mut self, rows: &[u32]) {
        if !self.is_coded {
            return self.code_list().extend(rows);
        }
        rows.iter().enumerate().for_each(|(to, &from)| self.codes[to] = self.codes[from as usize]);
        self.codes.truncate(rows.len());
        self.spans.take();
    }

    /// Adds the column to a key, if it is coded by a dictionary that lasts.
    pub(crate) fn add_to(&self, key: Codes) -> Option<Codes> {
        key.and(self.dictionary?, self.values.null().map_or(1, |last| last + 1), &self.codes)
    }

    pub(crate) fn texts(&self) -> Texts<'_> {
        let all = self.values.texts();
        let gather = || self.codes.iter().map(|&code| all.spans[code as usize]).collect();
        if self.is_coded { Texts { spans: self.spans.get_or_init(gather), ..all } } else { all }
    }

    pub(crate) fn is_null(&self, row: usize) -> bool {
        self.is_coded && self.values.null() == Some(self.codes[row])
    }

    pub(crate) fn text(&self, row: usize) -> Text<'_> {
        if self.is_null(row) { Text::new(ABSENT) } else { self.texts().get(row) }
    }

    pub(crate) fn has_numbers(&self) -> bool {
        self.values.kind.is_numeric()
    }

    /// Replaces `into` with the column's numbers, which it must have.
    pub(crate) fn numbers(&self, into: &mut NumberColumn) {
        fn gather<T: Copy>(into: &mut Vec<T>, all: &[T], codes: Option<&[u32]>) {
            into.clear();
            match codes {
                Some(codes) => into.extend(codes.iter().map(|&code| all[code as usize])),
                None => into.extend_from_slice(all),
            }
        }
        let (all, codes) = (&self.values.numbers, self.is_coded.then_some(&self.codes[..]));
        gather(&mut into.units, &all.units, codes);
        let has_nulls = |codes: &&[u32]| self.values.null().is_some_and(|it| codes.contains(&it));
        match codes.filter(|codes| !has_nulls(codes)).and_then(|_| self.values.one_scale()) {
            Some(scale) => into.scales = vec![scale; into.units.len()],
            None => gather(&mut into.scales, &all.scales, codes),
        }
    }

    pub(crate) fn needs_escapes(&self) -> bool {
        self.values.needs_escapes()
    }
}
