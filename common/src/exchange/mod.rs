//! How partial results travel from mappers to reducers.
//!
//! Between any two programs they are lines of text. Where both are tabmill's, the mapper has an
//! [`Outbox`], which takes each record as it is written, and the reducer an [`Inbox`]. Between
//! these is the local engine's sort, or else Hadoop, which moves them in blocks.
//!
//! If the reducer can read them, partials are then packed too: machine words rather than decimals,
//! with no names and no checksum.

mod block;
mod block_sorter;
mod inbox;
#[cfg(test)]
mod tests;

pub use self::block::MARK;
pub(crate) use self::block_sorter::BlockSorter;
pub use self::inbox::Inbox;
use crate::Input;
pub use crate::output::Outbox;

/// The group and the name of the counter by which a reducer tells the launcher that it has read its
/// input as blocks. An executable with the [`MARK`] may also have a stage that is no [`Task`](crate::Task).
pub const UNPACKED: (&str, &str) = ("tabmill", "Reducers of packed blocks");

impl<'a> From<Inbox<'a>> for Input<'a> {
    fn from(inbox: Inbox<'a>) -> Self {
        let mut input = Self::new(std::iter::empty());
        input.inbox = Some(Box::new(inbox));
        input
    }
}

/// Whether `input` is an [`Inbox`] that is not empty.
pub fn has_records(input: &Input<'_>) -> bool {
    input.inbox.as_ref().is_some_and(|inbox| inbox.pair().is_some())
}
