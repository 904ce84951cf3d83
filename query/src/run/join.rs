//! A join with a side that is held in memory.

use tabmill::engine::Budget;
use tabmill::{Error, Result};

use super::records::{BATCH_BYTES, BATCH_ROWS, Reader, Writer};
use crate::expr::{Frame, Graph};
use crate::step::{Partners, SmallJoin};

/// Reads the join's file, unless another task of this process has.
pub fn load<'j>(join: &'j SmallJoin, budget: &Budget) -> Result<&'j Partners> {
    join.partners.get_or_init(|| Partners::read(&join.file, budget)).as_ref().map_err(Error::clone)
}

/// Hands `each` the rows of `frame` with their partners, a batch at a time.
pub fn apply<'a>(
    join: &SmallJoin,
    frame: &Frame<'_, 'a>,
    graph: &Graph,
    each: &mut dyn FnMut(&Frame<'_, 'a>) -> Result<()>,
) -> Result<()> {
    let Some(Ok(partners)) = join.partners.get() else {
        unreachable!("a flow loads its joins first")
    };
    let keys = Writer::new(&join.keys, frame).all(frame.len());
    let (mut reader, mut rows) = (Reader::new(&join.partner, graph), Vec::new());
    let mut send = |reader: &mut Reader<'_>, rows: &mut Vec<u32>| {
        let sent =
            if rows.is_empty() { Ok(()) } else { each(&frame.of_rows(rows).with(reader.take())) };
        rows.clear();
        sent
    };
    // All are looked up before any is read, so that the waits for memory overlap.
    let found: Vec<_> = keys.texts().iter().map(|key| partners.of(key)).collect();
    for (row, records) in (0..).zip(found) {
        let alone = (join.is_outer && records.len() == 0).then_some(None);
        for record in records.map(Some).chain(alone) {
            reader.read_or_nulls(record)?;
            rows.push(row);
            if rows.len() == 2 * BATCH_ROWS || reader.bytes > BATCH_BYTES {
                send(&mut reader, &mut rows)?;
            }
        }
    }
    send(&mut reader, &mut rows)
}
