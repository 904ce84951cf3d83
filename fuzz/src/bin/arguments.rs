#![no_main]

use tabmill_fuzz::twins::arguments;

tabmill_fuzz::fuzz!(arguments::check_split, arguments::check_encoding);
