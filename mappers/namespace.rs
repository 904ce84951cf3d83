//! `namespace-mapper`: prints `namespace TAB count` for the using directives of C# sources.

use std::process::ExitCode;

use clap::Parser;
use tabmill::options::CountOptions;
use tabmill::{Counts, Input, Output, Result, Task};

/// Prints `namespace TAB count` for C# using directives: plain, global, static and alias targets
#[derive(Clone, Parser)]
#[command(name = "namespace-mapper", version)]
#[command(after_help = "Example: namespace-mapper *.cs | LC_ALL=C sort | count-reducer")]
pub struct NamespaceMapper {
    /// How namespaces are added up.
    #[command(flatten)]
    pub counting: CountOptions,
}

impl Task for NamespaceMapper {
    fn run(self, input: Input, out: &mut Output) -> Result<()> {
        let (mut counts, mut buffer) = (Counts::new(&self.counting), Vec::new());
        input.lines_with("using", out, |line, out| {
            let mut rest = line.as_bytes();
            while let Some(statement) = next_statement(&mut rest, &mut buffer) {
                if let Some(namespace) = imported(statement) {
                    counts.add(namespace, out)?;
                }
            }
            Ok(())
        })?;
        counts.flush(out)
    }
}

/// Moves the next code that ends in `;` from `line` to `statement`, with a space for each `/* */`.
/// A string or a `//` comment ends the search.
fn next_statement<'s>(line: &mut &[u8], statement: &'s mut Vec<u8>) -> Option<&'s [u8]> {
    statement.clear();
    loop {
        let (code, rest) = line.split_at(line.iter().position(|byte| b";{}/\"".contains(byte))?);
        statement.extend(code);
        *line = &rest[1..];
        match rest {
            [b';', ..] => return Some(statement),
            [b'/', b'/', ..] | [b'"', ..] => return None,
            [b'/', b'*', comment @ ..] => {
                *line = &comment[comment.windows(2).position(|end| end == b"*/")? + 2..];
                statement.push(b' ');
            }
            _ => statement.clear(),
        }
    }
}

/// What `statement` imports, if it is a using directive. Type arguments are left off.
fn imported(statement: &[u8]) -> Option<&[u8]> {
    // Joined files have byte-order marks in the middle.
    let code = statement.trim_prefix("\u{feff}".as_bytes()).trim_ascii();
    let code = after_keyword(after_keyword(code, "global").unwrap_or(code), "using")?;
    let code = after_keyword(code, "static").unwrap_or(code);
    let code = after_keyword(code, "unsafe").unwrap_or(code);
    let target = match split_name(code) {
        (_alias, [b'=', target @ ..]) => target.trim_ascii_start(),
        _ => code,
    };
    match split_name(target.trim_prefix(b"global::")) {
        (name @ [_, ..], [] | [b'<', .., b'>']) => Some(name),
        _ => None,
    }
}

fn after_keyword<'a>(code: &'a [u8], keyword: &str) -> Option<&'a [u8]> {
    let rest = code.strip_prefix(keyword.as_bytes())?;
    rest.first()?.is_ascii_whitespace().then(|| rest.trim_ascii_start())
}

/// The dotted name that `code` starts with, and what follows it.
fn split_name(code: &[u8]) -> (&[u8], &[u8]) {
    let in_name = |byte: &u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'@' | b':' | 0x80..)
    };
    let (name, rest) = code.split_at(code.iter().take_while(|byte| in_name(byte)).count());
    (name, rest.trim_ascii_start())
}

fn main() -> ExitCode {
    tabmill::main::<NamespaceMapper>()
}
