//! Which of a job's reducers a key goes to.

/// HashPartitioner, the default.
#[inline]
pub fn of_key(key: &[u8], reducers: usize) -> usize {
    of_units(1, key.iter().map(signed), reducers)
}

/// KeyFieldBasedPartitioner, given the fields that its options choose.
#[inline]
pub fn of_fields<'a>(fields: impl Iterator<Item = &'a [u8]>, reducers: usize) -> usize {
    of_units(0, fields.flatten().map(signed), reducers)
}

/// KeyFieldBasedPartitioner without options, which hashes the key as a Java string.
#[inline]
pub fn of_string(key: &str, reducers: usize) -> usize {
    of_units(0, key.encode_utf16().map(i32::from), reducers)
}

/// Bytes that sort as the number of the partition does, to go before a key.
#[inline]
pub fn label(partition: usize, reducers: usize) -> impl Iterator<Item = u8> {
    (0..label_len(reducers)).rev().map(move |place| (partition >> (8 * place)) as u8)
}

/// The length of every [`label`].
#[inline]
pub fn label_len(reducers: usize) -> usize {
    match reducers {
        ..=1 => 0,
        2..=0x100 => 1,
        _ => 4,
    }
}

#[inline]
fn of_units(seed: i32, units: impl Iterator<Item = i32>, reducers: usize) -> usize {
    let hash = units.fold(seed, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit));
    ((hash & i32::MAX) as u32 % reducers as u32) as usize
}

#[inline]
fn signed(byte: &u8) -> i32 {
    byte.cast_signed().into()
}
