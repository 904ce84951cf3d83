//! SequenceFiles and the block framings, beside plain writers of them. A case is a seed for
//! the writer, and some damage.

use std::io::{self, Read};

use crate::local::codec::blocks::{BlockReader, LEGACY_SIGNATURE, Packing};
use crate::local::input::sequence::{self, Header, Records, Unpack, ValueLines};

/// Small, so that a size which is trusted shows as a failure.
const LIMIT: usize = 1 << 16;

/// `choices` say how `text` is framed. It must read back; cut short, it must fail or end at a
/// block; with a byte changed, it must not panic.
pub fn check_blocks(choices: [u8; 4], text: &[u8]) {
    let packing = [Packing::Snappy, Packing::Lz4, Packing::LegacyLz4][usize::from(choices[0] % 3)];
    let [block, chunk] = [choices[1], choices[2]].map(|size| usize::from(size) + 1);
    let (mut file, mut ends) = (Vec::new(), vec![0]);
    for block in text.chunks(block) {
        if packing == Packing::LegacyLz4 {
            file.extend(LEGACY_SIGNATURE);
            for packed in block.chunks(chunk).map(lz4_flex::block::compress) {
                ends.push(file.len());
                file.extend(size(&packed).iter().rev().chain(&packed));
            }
        } else {
            file.extend(frame(packing, block, chunk));
        }
        ends.push(file.len());
    }
    assert_eq!(unframe(packing, &file).unwrap(), text);
    for length in 0..file.len() {
        assert_eq!(unframe(packing, &file[..length]).is_ok(), ends.contains(&length));
        if length % 7 == usize::from(choices[3] % 7) {
            file[length] ^= choices[3];
            let _ = unframe(packing, &file);
            file[length] ^= choices[3];
        }
    }
    let _ = unframe(packing, text);
}

fn frame(packing: Packing, block: &[u8], chunk: usize) -> Vec<u8> {
    let mut framed = size(block).to_vec();
    for chunk in block.chunks(chunk) {
        let packed = match packing {
            Packing::Snappy => snap::raw::Encoder::new().compress_vec(chunk).unwrap(),
            _ => lz4_flex::block::compress(chunk),
        };
        framed.extend(size(&packed).iter().chain(&packed));
    }
    framed
}

fn unframe(packing: Packing, file: &[u8]) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    BlockReader::new(file, packing, LIMIT).take(LIMIT as u64).read_to_end(&mut text).map(|_| text)
}

/// The lines of `text` are the values of a file that `choices` lay out. Splits of any size must
/// read each once; cut short, it must fail or end at a record; with a byte changed, it must not panic.
pub fn check_sequence(choices: [u8; 4], text: &[u8]) {
    let values: Vec<_> = text.split(|&byte| byte == b'\n').collect();
    let (mut file, ends) = write_sequence(choices[0] % 3, usize::from(choices[1] % 4) + 1, &values);
    let lines = [text, b"\n"].concat();
    assert_eq!(read_sequence(&file, usize::from(choices[2]) + 1).unwrap(), lines);
    for length in (usize::from(choices[3] % 5)..file.len()).step_by(5) {
        match read_sequence(&file[..length], file.len()) {
            Ok(read) => assert!(ends.contains(&length) && lines.starts_with(&read)),
            Err(_) => assert!(!ends.contains(&length)),
        }
        file[length] ^= choices[3];
        let _ = read_sequence(&file, file.len());
        file[length] ^= choices[3];
    }
    let _ = read_sequence(&[&file[..ends[0]], text].concat(), 64);
}

/// A file with a mark before each `run` of values, and the places where it could have ended.
/// `layout` is 0 for plain records, 1 for compressed ones and 2 for blocks.
fn write_sequence(layout: u8, run: usize, values: &[&[u8]]) -> (Vec<u8>, Vec<usize>) {
    const MARK: &[u8] = b"\xff\xff\xff\xff\x01\x02\x03 of a file \xfd\xfe";
    let pack = |bytes: &[u8]| frame(Packing::Snappy, bytes, 100);
    let name = |class| counted(format!("org.apache.hadoop.io.{class}").as_bytes());
    let mut file = [b"SEQ\x06".to_vec(), name("Text"), name("Text")].concat();
    file.extend([u8::from(layout > 0), u8::from(layout > 1)]);
    file.extend(name("compress.SnappyCodec").into_iter().filter(|_| layout > 0));
    file.extend([&[0, 0, 0, 1][..], b"\x01a\x01b", &MARK[4..]].concat());
    let (mut ends, key) = (vec![file.len()], counted(b"key"));
    for values in values.chunks(run) {
        let values: Vec<_> = values.iter().map(|value| counted(value)).collect();
        file.extend(MARK);
        if layout == 2 {
            file.extend(number(values.len()));
            for fields in [vec![key.clone(); values.len()], values] {
                let lengths: Vec<_> = fields.iter().flat_map(|it| number(it.len())).collect();
                file.extend([lengths, fields.concat()].iter().flat_map(|it| counted(&pack(it))));
            }
        } else {
            for value in values {
                ends.push(file.len());
                let record = [key.clone(), if layout == 1 { pack(&value) } else { value }].concat();
                file.extend([&size(&record)[..], &size(&key), &record].concat());
            }
        }
        ends.push(file.len());
    }
    (file, ends)
}

/// The lines of all splits of `step` bytes.
fn read_sequence(file: &[u8], step: usize) -> io::Result<Vec<u8>> {
    let (header, mut lines) = (Header::read(&mut &file[..])?, Vec::new());
    for split in (0..file.len()).step_by(step) {
        let bytes = |range: std::ops::Range<u64>| {
            Ok(&file[range.start as usize..range.end.min(file.len() as u64) as usize])
        };
        let end = (split + step) as u64;
        let Some(start) = sequence::first_record(&header, split as u64..end, bytes)? else {
            continue;
        };
        let unpack: Unpack = Box::new(|packed| unframe(Packing::Snappy, packed));
        let unpack = header.codec_class.as_ref().map(|_| unpack);
        let records = Records::new(&header, &file[start as usize..], start..end, unpack, LIMIT);
        ValueLines::new(&header, records)?.read_to_end(&mut lines)?;
    }
    Ok(lines)
}

fn size(bytes: &[u8]) -> [u8; 4] {
    (bytes.len() as u32).to_be_bytes()
}

/// Hadoop's number of variable length, up to 16 bits.
fn number(number: usize) -> Vec<u8> {
    match number {
        0..128 => vec![number as u8],
        _ => vec![(-114_i8).cast_unsigned(), (number >> 8) as u8, number as u8],
    }
}

fn counted(bytes: &[u8]) -> Vec<u8> {
    [&number(bytes.len()), bytes].concat()
}
