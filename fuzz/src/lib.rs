//! The checks of the property tests, compiled once more for the fuzzers.

// The checks live inside `tabmill`, so they look for its items under `crate`.
use tabmill::*;

#[path = "../../common/src/twins/mod.rs"]
pub mod twins;

/// The launcher's parsers are private, so they are compiled here too, under their own paths.
#[path = "../../launcher/src/local"]
pub mod local {
    pub mod codec {
        pub mod blocks;
        pub mod bzip2;
    }
    pub mod input {
        pub mod glob_syntax;
        pub mod sequence;
    }
    pub mod java;
    pub mod key_fields;
    pub mod twins;
}

/// A fuzzer whose input picks one of these checks, and then its case.
#[macro_export]
macro_rules! fuzz {
    ($($check:path),+) => {
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
            let mut dice = $crate::twins::Dice::new(bytes);
            let checks: &[fn(&mut $crate::twins::Dice<'_>)] = &[$($check),+];
            dice.pick(checks)(&mut dice);
        });
    };
}
