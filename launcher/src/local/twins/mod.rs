//! Checks the launcher's parsers against slow, obvious twins.
//!
//! The tests give each check seeded random cases. `fuzz/` compiles the same files and lets libFuzzer
//! choose.

pub mod bzip2;
pub mod containers;
pub mod globs;
pub mod key_fields;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const OPTIONS: &str =
        "(-(n|r|nr|rn) )?(-k ?[1-3]([.][0-4])?[nr]{0,2}(,[0-3]([.][0-9])?r?)?(|||||,|x) ){0,2}";
    const KEY: &str = "(([\0\x01\x02a]{0,2}|-?[019]{0,3}([.][01]{0,2})?|[19]{254,256})[|]?){0,3}";

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 500,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn key_fields_match_their_twin(options in OPTIONS, a in KEY, b in KEY) {
            super::key_fields::check(&options, [a.as_bytes(), b.as_bytes()]);
        }

        #[test]
        fn hadoops_containers_read_what_was_written(
            choices: [u8; 4],
            text in "([ab]{0,5}\n|a{130}){0,4}[ab]{0,9}",
        ) {
            super::containers::check_blocks(choices, text.as_bytes());
            super::containers::check_sequence(choices, text.as_bytes());
        }

        #[test]
        fn bzip2_and_its_splits_read_what_was_written(
            choices: [u8; 4],
            text in "([ab]{0,6}(\n|\r|\r\n)|a{250,270}|(abc){90}|[ -~]{60}){0,6}",
        ) {
            super::bzip2::check(choices, text.as_bytes());
        }

        #[test]
        fn globs_match_their_twin(
            glob in r"([aé*?]|\[[!^]?[aé-]{1,3}\]|\{[a*]?,[é?]{0,2}\}|[\\{},\[\].]){0,4}",
            names in proptest::collection::vec("[aaéé.,\n-]{0,3}", 16),
        ) {
            super::globs::check(&glob, &names);
        }
    }
}
