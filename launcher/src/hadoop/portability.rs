//! Looks at a file that is about to be shipped, for reasons why a bare Linux node could not run it.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use elf::ElfStream;
use elf::abi::{EM_AARCH64, EM_X86_64, PT_INTERP};
use elf::endian::AnyEndian;

use crate::remedy;

/// Warnings about those of the files that are programs and need more than Linux and a shell.
pub fn warnings<'a>(paths: impl Iterator<Item = &'a Path>) -> impl Iterator<Item = String> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for path in paths {
        if let Some(problem) = problem(path) {
            names
                .entry(problem)
                .or_default()
                .push(path.file_name().unwrap_or_default().to_string_lossy());
        }
    }
    names.into_iter().map(|(problem, names)| format!("Warning: {}: {problem}.", names.join(", ")))
}

fn problem(path: &Path) -> Option<String> {
    let mut file = File::open(path).ok()?;
    let mut start = Vec::new();
    file.by_ref().take(256).read_to_end(&mut start).ok()?;
    let problem = match start.as_slice() {
        [0x7f, b'E', b'L', b'F', ..] => return elf_problem(file),
        [0xcf, 0xfa, 0xed, 0xfe, ..] => "built for macOS, so a Linux node cannot run it",
        [b'M', b'Z', ..] if start.contains(&0) => {
            "built for Windows, so a Linux node cannot run it"
        }
        [b'#', b'!', ..] => return script_problem(path),
        _ => return None,
    };
    Some(problem.into())
}

fn elf_problem(file: File) -> Option<String> {
    let elf = ElfStream::<AnyEndian, _>::open_stream(file).ok()?;
    if elf.segments().iter().any(|segment| segment.p_type == PT_INTERP) {
        return Some("linked dynamically, so a bare or older node cannot run it; ship a static build, such as tabmill's bundle".into());
    }
    let cpu = match elf.ehdr.e_machine {
        EM_X86_64 => "x86_64",
        EM_AARCH64 => "aarch64",
        _ => return None,
    };
    (cpu != ARCH)
        .then(|| format!("built for {cpu}, unlike this machine, so the nodes must have that CPU"))
}

fn script_problem(path: &Path) -> Option<String> {
    if let Some(problem) = remedy::for_line_endings(path) {
        return Some(problem.into());
    }
    let first_line = remedy::interpreter_line(path)?;
    let mut words = first_line.split_whitespace();
    let interpreter = words.find(|word| !word.ends_with("/env") && !word.starts_with('-'))?;
    let is_shell = matches!(interpreter, "sh" | "bash" | "/bin/sh" | "/bin/bash");
    (!is_shell).then(|| format!("needs {interpreter} on every node"))
}
