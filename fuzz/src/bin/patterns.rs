#![no_main]

use tabmill_fuzz::twins::patterns;

tabmill_fuzz::fuzz!(patterns::check);
