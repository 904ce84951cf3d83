//! Adds each key's values, on efflux.

use efflux::prelude::Context;

fn main() {
    efflux::run_reducer(|key: &[u8], values: &[&[u8]], out: &mut Context| {
        let total: Option<i64> = values.iter().map(|value| whole_number(value)).sum();
        let total = total.expect("every value is a whole number");
        out.write(key, total.to_string().as_bytes());
    });
}

fn whole_number(value: &[u8]) -> Option<i64> {
    str::from_utf8(value).ok()?.parse().ok()
}
