//! Reads lines one at a time, across blocks and sources.

use std::ops::Range;

use super::{Blocks, Input};
use crate::error::{ErrorClass, Place};
use crate::split::LineCursor;
use crate::{Error, Result};

/// Pulls lines from an input. Each is a range of the current [`block`](Self::block).
pub(crate) struct LineReader<'a> {
    input: Input<'a>,
    blocks: Blocks<'a>,
    cursor: LineCursor,
    /// Where the line that was last passed starts.
    passed: usize,
    /// The place of that line, once its block is gone.
    passed_place: Option<Place>,
}

impl<'a> LineReader<'a> {
    /// `None` if the input has no source.
    pub fn new(mut input: Input<'a>) -> Result<Option<Self>> {
        let first = input.next_source(None)?;
        Ok(first.map(|blocks| Self {
            input,
            blocks,
            cursor: LineCursor::new(),
            passed: NONE,
            passed_place: None,
        }))
    }

    #[inline]
    pub fn block(&self) -> &[u8] {
        self.blocks.block()
    }

    /// The next line, which stays the next until [`advance`](Self::advance).
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Option<Range<usize>>> {
        match self.cursor.peek(self.blocks.block()) {
            Some(line) => Ok(Some(line)),
            None => self.peek_in_next_block(),
        }
    }

    #[inline(always)]
    pub fn advance(&mut self, line: &Range<usize>) {
        self.passed = line.start;
        self.cursor.advance(self.blocks.block(), line.end);
    }

    /// Passes lines until `each` fails or returns false, or those already scanned run out.
    #[inline(always)]
    pub fn pass_while(
        &mut self,
        mut each: impl FnMut(&[u8], Range<usize>) -> Result<bool>,
    ) -> Result<()> {
        let (block, mut passed, mut failure) = (self.blocks.block(), self.passed, None);
        self.cursor.pass_while(
            block,
            #[inline(always)]
            |line| match each(block, line.clone()) {
                Ok(false) => false,
                outcome => {
                    passed = line.start;
                    outcome.map_err(|error| failure = Some(error)).is_ok()
                }
            },
        );
        self.passed = passed;
        failure.map_or(Ok(()), Err)
    }

    #[inline(never)]
    fn peek_in_next_block(&mut self) -> Result<Option<Range<usize>>> {
        if self.passed != NONE {
            self.passed_place = Some(self.blocks.place(std::mem::replace(&mut self.passed, NONE)));
        }
        self.cursor.seek(0);
        while !self.blocks.next_lines()? {
            match self.input.next_source(None)? {
                Some(next) => self.blocks = next,
                None => return Ok(None),
            }
        }
        Ok(self.cursor.peek(self.blocks.block()))
    }

    /// Has the line around `offset` of the block count as the one that was last passed.
    #[cfg(feature = "stats")]
    pub fn blame(&mut self, offset: usize) {
        let before = &self.block()[..offset];
        self.passed = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |end| end + 1);
    }

    /// Gives the error of a bad record the place of the line that was last passed.
    pub fn locate(&self, error: Error) -> Error {
        match &self.passed_place {
            _ if self.passed != NONE => self.blocks.locate(error, self.passed),
            Some(place) if error.kind() == ErrorClass::Record => error.at(place.clone()),
            _ => error,
        }
    }

    pub fn place(&self, line: &Range<usize>) -> Place {
        self.blocks.place(line.start)
    }
}

/// No line of the current block has been passed.
const NONE: usize = usize::MAX;
