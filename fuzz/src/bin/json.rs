#![no_main]

use tabmill_fuzz::twins::json;

tabmill_fuzz::fuzz!(json::check);
