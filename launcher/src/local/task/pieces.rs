//! Gives pieces of the input to a mapper that runs in this process.

use std::cell::Cell;

use tabmill::Input;
use tabmill::engine::Source;
use tabmill::engine::exchange::Outbox;

use super::{Attempt, Worker};
use crate::local::flow::{ByteSink, OrHalt, stash};
use crate::local::input::Piece;
use crate::local::monitor::Precedence;

impl Attempt<'_> {
    /// One call of the task reads all of `pieces`, so its tables last from one to the next.
    pub fn map_pieces<'p>(
        &self,
        pieces: impl Iterator<Item = OrHalt<Piece<'p>>>,
        output: ByteSink<'_>,
        outbox: Option<Outbox<'_>>,
    ) -> OrHalt {
        let Worker::InProcess { code, .. } = self.stage.worker else {
            unreachable!("a program is fed its splits");
        };
        let monitor = self.execution.monitor;
        let (rank, mut input_halt) = (Cell::new(Precedence::URGENT), None);
        let open = |piece: Piece<'p>| {
            rank.set(piece.rank);
            monitor.check(piece.rank).map(|()| Source::from(piece))
        };
        let sources = pieces.map(|piece| {
            stash(piece.and_then(open), &mut input_halt).map_err(tabmill::Error::fatal)
        });
        let mapped = self.embed(code, Input::new(sources), output, outbox);
        monitor.record(rank.get(), input_halt.map_or(mapped, Err))
    }
}
