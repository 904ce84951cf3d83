//! Reads a table's columns as their types.

use std::cell::RefCell;

use tabmill::engine::{self, KeyQueue, NumberColumn};
use tabmill::rows::{NumberFormat, Rows};
use tabmill::{Error, Input, Output, Result, Text};

use super::flow::{Faults, Flow};
use crate::expr::{Node, Op, is_code, parse, parse_unusual, why_not};
use crate::step::Scan;
use crate::value::time::DAY;
use crate::value::{NULL, Numbers, Strings, StringsBuilder, Type, Vector};

pub fn read(
    scan: &Scan,
    flow: &mut Flow<'_>,
    input: Input<'_>,
    out: &mut Output<'_>,
) -> Result<()> {
    let mut queues: Vec<_> = scan.fields.iter().map(|_| KeyQueue::default()).collect();
    let (graph, format) = (flow.evaluator.graph, &scan.rows.numbers);
    let keys = flow.keys_among(&scan.fields);
    input.row_batches(&scan.rows, &scan.columns, out, |rows, out| {
        let faults = RefCell::default();
        let columns =
            scan.fields.iter().zip(&mut queues).enumerate().map(|(index, (&field, queue))| {
                (
                    field,
                    ScannedColumn { rows, index, node: &graph[field], format, faults: &faults }
                        .read(queue),
                )
            });
        let inputs = columns.collect();
        let codes = keys.as_ref().and_then(|keys| rows.codes(keys.iter().copied()));
        let faults = flow.push(rows.iter().len(), inputs, codes, faults.into_inner(), out)?;
        faults.into_iter().try_for_each(|(row, error)| rows.reject(row, error))
    })
}

/// One column of a batch of rows.
struct ScannedColumn<'f, 'r> {
    rows: &'f Rows<'r>,
    index: usize,
    node: &'f Node,
    format: &'f NumberFormat,
    faults: &'f RefCell<Faults>,
}

impl<'r> ScannedColumn<'_, 'r> {
    fn read<'q>(&self, queue: &'q mut KeyQueue) -> Vector<'q>
    where
        'r: 'q,
    {
        let (&Op::Field { order, .. }, ty) = (&self.node.op, self.node.ty) else {
            unreachable!("a scan has fields")
        };
        match ty {
            Type::Number => self.numbers(queue).into(),
            _ if ty.is_text() => self.texts(queue).into(),
            _ => {
                let texts = self.rows.texts(self.index, queue).into();
                let values = parse(&texts, ty, order, self.format, |row, text| {
                    self.contradict(row, why_not(text, ty, self.format))
                });
                if ty == Type::Date {
                    for row in values
                        .rows_where(|micros, _| micros % DAY != 0)
                        .into_iter()
                        .map(|row| row as usize)
                    {
                        self.contradict(
                            row,
                            format!(
                                "{:?} has a time of day, which CAST(… AS TIMESTAMP) keeps",
                                texts.at(row)
                            ),
                        );
                    }
                }
                values.into()
            }
        }
    }

    fn numbers(&self, queue: &mut KeyQueue) -> Numbers {
        let mut plain = NumberColumn::default();
        self.rows.numbers(self.index, self.format, &mut plain, queue);
        let mut numbers = Numbers::from(plain);
        numbers.mend_gaps(|row| {
            let refuse =
                |text: Text<'_>| self.contradict(row, why_not(text, Type::Number, self.format));
            parse_unusual(self.rows.field(self.index, row), Type::Number, self.format, refuse)
        });
        if self.rows.spells_absence() && self.rows.declared(self.index).is_none() {
            for row in (0..numbers.len())
                .filter(|&row| self.rows.is_string(self.index, row) && !numbers.is_null(row))
            {
                self.contradict(row, format!("{:?} is a string", self.rows.field(self.index, row)));
            }
        }
        let doubted = numbers.plain.may_have_codes.then(|| self.rows.column(self.index));
        for (row, text) in doubted.into_iter().flatten().enumerate() {
            if is_code(&text) && !numbers.is_null(row) {
                self.contradict(row, format!("{text:?} starts with a zero, as a code does"));
            }
        }
        numbers
    }

    fn texts<'q>(&self, queue: &'q mut KeyQueue) -> Strings<'q>
    where
        'r: 'q,
    {
        let (texts, empty_is_null) =
            (self.rows.texts(self.index, queue), !self.rows.spells_absence());
        let (_, spans) = engine::buffer_and_spans(texts);
        let has_empty = spans.iter().fold(false, |found, [start, end]| found | (start == end));
        if self.format.null.is_empty() && !(has_empty && empty_is_null) {
            return texts.into();
        }
        let is_null = |text: Text<'_>| {
            text.is_empty() && empty_is_null
                || self.format.null.iter().any(|null| text.trim_ascii() == null.trim().as_bytes())
        };
        let mut respelt = StringsBuilder::with_capacity(spans.len());
        texts
            .iter()
            .for_each(|text| respelt.push(if is_null(text) { engine::text(NULL) } else { text }));
        respelt.finish()
    }

    #[cold]
    fn contradict(&self, row: usize, cause: String) {
        let (Op::Field { column, .. }, ty) = (&self.node.op, self.node.ty) else { return };
        let error = Error::new(format!(
            "the first rows make `{column}` a {ty}, but {cause}; or read the column only through \
             CAST(… AS VARCHAR) or TRY_CAST(… AS {})",
            ty.in_sql()
        ));
        self.faults.borrow_mut().push((row, error));
    }
}
