//! What people see: progress, results, counters and failures.

mod alike;
mod head;
mod monitor;
mod printer;
mod table;

use std::io::{self, Write};

use console::style;
use tabmill_launcher::Error;

pub use head::LineWindow;
pub use monitor::ProgressView;
pub use printer::Printer;

/// Reports why the command failed. A task's own words come first.
pub fn failure(error: &Error) {
    let ours = |text: &str| {
        format!("{} {}", style("tabmill:").for_stderr().red().bold(), harmless_lines(text))
    };
    let text = match error {
        Error::Task { message, context } if context.is_empty() => ours(message),
        Error::Task { message, context } => {
            format!("{}\n{}", harmless_lines(message), ours(context))
        }
        other => ours(&other.to_string()),
    };
    let _ = writeln!(io::stderr(), "{}", text.trim_start_matches('\n'));
}

/// Text that cannot drive a terminal: control characters and invalid bytes are spelt out.
fn harmless(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                _ if character.is_ascii_control() => {
                    text += &(character as u8).escape_ascii().to_string()
                }
                // The C1 controls, and those that reorder the text around them.
                '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                    text.extend(character.escape_unicode());
                }
                _ => text.push(character),
            }
        }
        text += &chunk.invalid().escape_ascii().to_string();
    }
    text
}

/// Like [`harmless`], but a message keeps its line breaks and tabs.
fn harmless_lines(message: &str) -> String {
    let line = |line: &str| {
        let pieces: Vec<_> = line.split('\t').map(|piece| harmless(piece.as_bytes())).collect();
        pieces.join("\t")
    };
    message.lines().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_drive_a_terminal() {
        assert_eq!(harmless(b"\x1b[2J\xff\r\0"), r"\x1b[2J\xff\r\x00");
        assert_eq!(harmless("é\u{9b}\u{202e}".as_bytes()), r"é\u{9b}\u{202e}");
        assert_eq!(harmless_lines("a\tb\n\x07"), "a\tb\n\\x07");
    }
}
