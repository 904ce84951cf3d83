#![no_main]

use tabmill_fuzz::local::twins::containers::{check_blocks, check_sequence};

// The input is a byte that picks the check, four choices for its writer, and the text to write.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let [check, a, b, c, d, text @ ..] = bytes {
        [check_blocks, check_sequence][usize::from(check % 2)]([*a, *b, *c, *d], text);
    }
});
