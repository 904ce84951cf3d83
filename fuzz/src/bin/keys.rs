#![no_main]

use tabmill_fuzz::local::twins::{globs, key_fields};

// The input is three lines: options and two keys, or after a `g`, a glob and two names.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut lines = bytes.splitn(3, |&byte| byte == b'\n');
    let lines @ [_, a, b] = [(); 3].map(|()| lines.next().unwrap_or_default());
    let [first, names @ ..] = lines.map(|line| String::from_utf8_lossy(line).into_owned());
    match first.strip_prefix('g') {
        // A longer one could nest deeper than the regex engine allows.
        Some(glob) if glob.len() < 60 => globs::check(glob, &names),
        _ => key_fields::check(&first, [a, b]),
    }
});
