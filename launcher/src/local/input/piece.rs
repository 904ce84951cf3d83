//! What a mapper in this process reads in one go: a split, or a block that was dealt.

use tabmill::engine::{Encoding, Source};

use super::InputFile;
use super::file::Content;
use crate::local::monitor::Precedence;

/// Whole records of one file, decompressed.
pub struct Piece<'a> {
    pub file: &'a InputFile,
    pub rank: Precedence,
    pub content: Content<'a>,
    pub encoding: Option<Encoding>,
    pub offset: u64,
    /// If they have not been counted, the file can tell.
    pub lines_before: Option<u64>,
}

impl<'a> From<Piece<'a>> for Source<'a> {
    fn from(Piece { file, content, encoding, offset, lines_before, .. }: Piece<'a>) -> Self {
        content
            .into_source(&file.name)
            .encoded(encoding)
            .starting_at(offset)
            .after_lines(move || lines_before.or_else(|| file.lines_before(offset)))
    }
}
