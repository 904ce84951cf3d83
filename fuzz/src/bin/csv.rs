#![no_main]

use tabmill_fuzz::twins::{csv, schemas};

tabmill_fuzz::fuzz!(csv::check, schemas::check);
