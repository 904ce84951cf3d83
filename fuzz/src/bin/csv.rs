#![no_main]

use tabmill_fuzz::twins::csv;

tabmill_fuzz::fuzz!(csv::check);
