#![no_main]

use tabmill_fuzz::twins::{partials, stats};

tabmill_fuzz::fuzz!(partials::check_damage, partials::check_nonsense, stats::check);
