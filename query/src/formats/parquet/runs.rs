//! Parquet's encoding of small numbers: runs of one number, and runs of numbers packed in bits.
//! The crate keeps its own decoder private, and would turn each code into its value.

use bytes::{Buf, Bytes};

/// Reads numbers of one width.
pub struct Runs {
    /// From the current run's first packed number, or else from the next run's header.
    bytes: Bytes,
    width: usize,
    run: EncodedRun,
    /// How many numbers of the run are unread.
    left: usize,
}

enum EncodedRun {
    Repeated(u32),
    /// How many numbers have been read.
    Packed(usize),
}

impl Runs {
    /// `None` if no number is that wide.
    pub fn new(bytes: Bytes, width: u32) -> Option<Self> {
        let width = width as usize;
        (width <= 32).then_some(Self { bytes, width, run: EncodedRun::Repeated(0), left: 0 })
    }

    /// Passes over the next `count` numbers if they are one run of `number`, and says whether it did.
    pub fn skip_run_of(&mut self, number: u32, count: usize) -> Option<bool> {
        self.find_run()?;
        let is_run =
            matches!(self.run, EncodedRun::Repeated(ours) if ours == number) && self.left >= count;
        self.left -= if is_run { count } else { 0 };
        Some(is_run)
    }

    /// Fills `numbers`. `None` if there are too few.
    pub fn read(&mut self, mut numbers: &mut [u32]) -> Option<()> {
        while !numbers.is_empty() {
            self.find_run()?;
            let now = numbers.split_off_mut(..self.left.min(numbers.len()))?;
            self.left -= now.len();
            match &mut self.run {
                EncodedRun::Repeated(number) => now.fill(*number),
                EncodedRun::Packed(read) => {
                    unpack(&self.bytes, self.width, *read, now)?;
                    *read += now.len();
                }
            }
        }
        Some(())
    }

    /// Moves on to a run that has numbers left.
    fn find_run(&mut self) -> Option<()> {
        while self.left == 0 {
            let mut rest = match self.run {
                EncodedRun::Repeated(_) => &self.bytes[..],
                EncodedRun::Packed(read) => self.bytes.get(read / 8 * self.width..)?,
            };
            let header = varint(&mut rest)? as usize;
            (self.run, self.left) = match header % 2 {
                1 => (EncodedRun::Packed(0), (header / 2).checked_mul(8)?),
                _ => {
                    let bytes = rest.split_off(..self.width.div_ceil(8))?;
                    let number = bytes.iter().rfold(0, |sum, &byte| sum << 8 | u32::from(byte));
                    (EncodedRun::Repeated(number), header / 2)
                }
            };
            self.bytes.advance(self.bytes.len() - rest.len());
        }
        Some(())
    }
}

/// Fills `numbers` with those that are packed in `bytes`, from number `first` on.
fn unpack(bytes: &[u8], width: usize, first: usize, numbers: &mut [u32]) -> Option<()> {
    if (first + numbers.len()).checked_mul(width)?.div_ceil(8) > bytes.len() {
        return None;
    }
    // Eight numbers fill whole bytes, so within each eight the shifts are constants.
    let (head, rest) = numbers.split_at_mut((first.next_multiple_of(8) - first).min(numbers.len()));
    let aligned = first + head.len();
    unpack_each(bytes, width, first, head);
    macro_rules! by_width {
        ($($width:literal)*) => {
            match width {
                $($width => unpack_eights::<$width>(&bytes[aligned / 8 * width..], rest),)*
                _ => 0,
            }
        };
    }
    let done = by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20);
    unpack_each(bytes, width, aligned + done, &mut rest[done..]);
    Some(())
}

/// Unpacks as many numbers as can be read eight at a time, and returns their count.
fn unpack_eights<const WIDTH: usize>(bytes: &[u8], numbers: &mut [u32]) -> usize {
    let mut done = 0;
    for eight in numbers.as_chunks_mut::<8>().0 {
        let Some(room) = bytes.get(done / 8 * WIDTH..).and_then(<[u8]>::first_chunk::<32>) else {
            break;
        };
        *eight = std::array::from_fn(|index| {
            let bit = index * WIDTH;
            let word = u32::from_le_bytes(std::array::from_fn(|byte| room[bit / 8 + byte]));
            (word >> (bit % 8)) & !(!0 << WIDTH)
        });
        done += 8;
    }
    done
}

fn unpack_each(bytes: &[u8], width: usize, first: usize, numbers: &mut [u32]) {
    for (number, bit) in numbers.iter_mut().zip((first..).map(|index| index * width)) {
        let bytes = &bytes[bit / 8..(bit + width).div_ceil(8)];
        let word = bytes.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte));
        *number = ((word >> (bit % 8)) & !(!0 << width)) as u32;
    }
}

/// Takes a number of up to 32 bits off `bytes`, which hold seven of them each.
pub fn varint(bytes: &mut &[u8]) -> Option<u32> {
    let length = bytes.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
    let digits = bytes.split_off(..length)?.iter();
    digits.rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f)).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_width_are_read_in_steps_of_any_size() {
        for (width, step) in (0..=32).flat_map(|width| [1, 13, 64, 500].map(|step| (width, step))) {
            let mask = !(!0_u64 << width) as u32;
            let packed = (0..200_u32).map(|index| index.wrapping_mul(0x9e37_79b9) & mask);
            let bits: Vec<_> =
                packed.clone().flat_map(|it| (0..width).map(move |bit| it >> bit & 1)).collect();
            let mut bytes = vec![200 / 8 * 2 + 1];
            bytes.extend(
                bits.chunks(8).map(|it| it.iter().rfold(0, |sum, bit| sum * 2 + *bit as u8)),
            );
            bytes.extend([0xd8, 0x04]);
            bytes.extend(&mask.to_le_bytes()[..(width as usize).div_ceil(8)]);

            let (mut runs, mut read) = (Runs::new(bytes.into(), width).unwrap(), [0; 500]);
            read.chunks_mut(step).for_each(|numbers| runs.read(numbers).unwrap());
            assert!(read.into_iter().eq(packed.chain([mask; 300])), "{width} bits by {step}");
            assert_eq!(runs.read(&mut [0]), None);
        }
    }
}
