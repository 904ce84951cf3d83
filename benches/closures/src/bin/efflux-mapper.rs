//! Prints `word TAB 1` for each word, on efflux.

use efflux::prelude::Context;

fn main() {
    efflux::run_mapper(|_offset: usize, line: &[u8], out: &mut Context| {
        for word in line.split(u8::is_ascii_whitespace) {
            if !word.is_empty() {
                out.write(word, b"1");
            }
        }
    });
}
