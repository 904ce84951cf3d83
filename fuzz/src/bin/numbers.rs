#![no_main]

use tabmill_fuzz::twins::numbers;

tabmill_fuzz::fuzz!(numbers::check);
