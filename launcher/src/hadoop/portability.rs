//! Looks at a file that is about to be shipped, for reasons why a bare Linux node could not run it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use elf::ElfStream;
use elf::abi::{ET_DYN, ET_EXEC, PT_INTERP};
use elf::endian::AnyEndian;

/// A warning, if the file is a program that needs more than Linux and a shell.
pub fn warning(path: &Path) -> Option<String> {
    let mut file = File::open(path).ok()?;
    let mut start = Vec::new();
    file.by_ref().take(256).read_to_end(&mut start).ok()?;
    let problem = match start.as_slice() {
        [0x7f, b'E', b'L', b'F', ..] if needs_loader(file)? => {
            "is linked dynamically, so each node needs its loader and libraries at least as new as this machine's; \
             a static build, such as tabmill's bundle, needs none"
                .to_owned()
        }
        [0xcf, 0xfa, 0xed, 0xfe, ..] => "is a macOS program, which a Linux node cannot run".to_owned(),
        [b'M', b'Z', ..] if start.contains(&0) => "is a Windows program, which a Linux node cannot run".to_owned(),
        [b'#', b'!', rest @ ..] => script_problem(String::from_utf8_lossy(rest).split('\n').next()?)?,
        _ => return None,
    };
    Some(format!("Warning: {} {problem}.", path.display()))
}

fn needs_loader(file: File) -> Option<bool> {
    let elf = ElfStream::<AnyEndian, _>::open_stream(file).ok()?;
    let is_program = matches!(elf.ehdr.e_type, ET_EXEC | ET_DYN);
    Some(
        is_program
            && elf
                .segments()
                .iter()
                .any(|segment| segment.p_type == PT_INTERP),
    )
}

fn script_problem(first_line: &str) -> Option<String> {
    if first_line.ends_with('\r') {
        return Some("has Windows line endings, so Linux will not find its interpreter; convert it with dos2unix".into());
    }
    let mut words = first_line.split_whitespace();
    let interpreter = words.find(|word| !word.ends_with("/env") && !word.starts_with('-'))?;
    let is_shell = matches!(interpreter, "sh" | "bash" | "/bin/sh" | "/bin/bash");
    (!is_shell).then(|| format!("needs {interpreter} on every node"))
}
