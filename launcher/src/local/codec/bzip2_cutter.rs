//! Cuts bzip2 into its blocks, and makes a stream of each.

use super::bzip2::marks::{self, BLOCK, CHECKSUM, END, HEADER, MARK};
use super::parallel::{Cutter, Unit};

#[derive(Default)]
pub struct Bzip2Blocks {
    /// `None` between two streams.
    stream: Option<Stream>,
}

#[derive(Clone, Copy)]
struct Stream {
    /// The bit at which the next mark starts.
    next: usize,
    /// Of all blocks so far.
    checksum: u32,
}

impl Cutter for Bzip2Blocks {
    /// A mark that is there by chance makes two blocks that cannot be decoded.
    fn cut(&mut self, held: &[u8], _: bool) -> Option<Unit> {
        let first = Stream { next: 8 * HEADER.len(), checksum: 0 };
        let Stream { next: start, checksum } =
            self.stream.or(marks::is_header(*held.first_chunk()?).then_some(first))?;
        let stated = marks::number_at(held, start + MARK, CHECKSUM)? as u32;
        match marks::number_at(held, start, MARK)? {
            BLOCK => {
                let end = marks::find(held, start + MARK, &[BLOCK, END])?;
                let checksum = marks::combined(checksum, stated);
                self.stream = Some(Stream { next: end % 8, checksum });
                Some(Unit { file: marks::stream_of(held, start..end, stated), length: end / 8 })
            }
            END if stated == checksum => {
                self.stream = None;
                Some(Unit { file: Vec::new(), length: (start + MARK + CHECKSUM).div_ceil(8) })
            }
            _ => None,
        }
    }
}
