//! Scores as bytes that sort as they do.

/// What keys can be ranked by: whole numbers, exact decimals, and options of those.
pub trait Score {
    /// Appends bytes that sort as the scores do. None may be the start of another's.
    fn write_rank(&self, bytes: &mut Vec<u8>);
}

macro_rules! whole_scores {
    ($($type:ty),+) => {$(
        impl Score for $type {
            fn write_rank(&self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(&self.wrapping_sub(Self::MIN).to_be_bytes());
            }
        }
    )+};
}

whole_scores!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

/// `None` ranks last.
impl<S: Score> Score for Option<S> {
    fn write_rank(&self, bytes: &mut Vec<u8>) {
        bytes.push(self.is_some().into());
        self.iter().for_each(|score| score.write_rank(bytes));
    }
}
