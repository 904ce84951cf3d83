#![no_main]

// The input is four choices of streams, splits and damage, and the text to write.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((choices, text)) = bytes.split_first_chunk() {
        tabmill_fuzz::local::twins::bzip2::check(*choices, text);
    }
});
