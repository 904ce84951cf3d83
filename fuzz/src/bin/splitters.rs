#![no_main]

use tabmill_fuzz::twins::{groups, lines, tally, words};

tabmill_fuzz::fuzz!(
    lines::check,
    lines::check_files,
    words::check,
    words::check_rules,
    words::check_terms,
    tally::check,
    groups::check
);
