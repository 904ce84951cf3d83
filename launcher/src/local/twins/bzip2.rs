//! Our reader of bzip2 beside the `bzip2` crate, and its splits beside those of plain text.

use std::io::{self, Read, Write};

use crate::local::codec::bzip2::{Bzip2Reader, lines_of_split};

/// `choices` say how `text` is cut into streams, and the file into splits. Each split must have the
/// lines that start after the text of earlier ones; damage must fail, or change nothing.
pub fn check(choices: [u8; 4], text: &[u8]) {
    let [piece, step] = [choices[0], choices[1]].map(|size| usize::from(size) + 1);
    // Where each block starts, in the file and in the text.
    let (mut file, mut blocks, piece) = (Vec::new(), Vec::new(), piece.max(text.len() / 8));
    for (number, piece_of_text) in text.chunks(piece).enumerate() {
        blocks.push((if number == 0 { 0 } else { file.len() + 4 }, number * piece));
        file.extend(pack(piece_of_text));
    }
    file.extend(pack(b""));
    assert_eq!(unpack(&file).unwrap(), text);

    let first_line_from = |byte: usize| {
        let block = blocks.iter().find(|&&(start, _)| start >= byte).filter(|_| byte > 0);
        let Some(&(_, from)) = block else { return if byte == 0 { 0 } else { text.len() } };
        let end = text[from..].iter().position(|byte| b"\r\n".contains(byte)).map(|at| from + at);
        end.map_or(text.len(), |end| end + 1 + usize::from(text[end..].starts_with(b"\r\n")))
    };
    for (start, lines) in (0..).step_by(step).zip(read_splits(&file, step).unwrap()) {
        assert_eq!(lines, text[first_line_from(start)..first_line_from(start + step)]);
    }

    let at = usize::from(choices[2]) * file.len() / 256;
    let mut changed = file.clone();
    changed[at] ^= choices[3];
    for damaged in [&changed, &file[..at]] {
        let is_cut_between_streams = damaged.len() == at && file[at..].starts_with(b"BZh");
        let split = read_splits(damaged, step).map(|lines| lines.concat());
        for read in [unpack(damaged), split].into_iter().flatten() {
            assert!(read == text || is_cut_between_streams && text.starts_with(&read));
        }
    }
    let _ = unpack(&[&file[..10], text].concat());
}

fn pack(text: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn unpack(file: &[u8]) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    Bzip2Reader::new(file).read_to_end(&mut text).map(|_| text)
}

fn read_splits(file: &[u8], step: usize) -> io::Result<Vec<Vec<u8>>> {
    let read = |start: usize| {
        let (mut split, _) = lines_of_split(&file[start..], start as u64..(start + step) as u64)?;
        let mut lines = Vec::new();
        split.read_to_end(&mut lines).map(|_| lines)
    };
    (0..file.len()).step_by(step).map(read).collect()
}
