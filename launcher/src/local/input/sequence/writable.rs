//! Hadoop's usual types of key and value, printed as their `toString` does.

use std::io::{self, Read, Write};

use crate::local::java::format_float;

#[derive(Clone, Copy, Debug)]
pub enum Writable {
    Text,
    /// In hexadecimal.
    Bytes,
    /// The same type as it is, which is how Hive reads it.
    RawBytes,
    Null,
    Boolean,
    /// Of so many bytes.
    Integer(usize),
    VariableInteger,
    Float,
    Double,
}

impl Writable {
    pub fn of(class: &str) -> io::Result<Self> {
        Ok(match class.strip_prefix("org.apache.hadoop.io.").unwrap_or_default() {
            "Text" => Self::Text,
            "BytesWritable" => Self::Bytes,
            "NullWritable" => Self::Null,
            "BooleanWritable" => Self::Boolean,
            "ByteWritable" => Self::Integer(1),
            "ShortWritable" => Self::Integer(2),
            "IntWritable" => Self::Integer(4),
            "LongWritable" => Self::Integer(8),
            "VIntWritable" | "VLongWritable" => Self::VariableInteger,
            "FloatWritable" => Self::Float,
            "DoubleWritable" => Self::Double,
            _ => {
                return Err(io::Error::other(format!(
                    "it is a SequenceFile of {class:?}, which only Java can read; \
                     unpack it with `hadoop fs -libjars JAR -text FILE`"
                )));
            }
        })
    }

    /// Appends the text of the value that is serialised as `bytes`.
    pub fn print(self, bytes: &[u8], text: &mut Vec<u8>) -> io::Result<()> {
        self.try_print(bytes, text).ok_or_else(|| {
            let message = "the SequenceFile is damaged: a key or a value is not of its type; \
                           write or copy it again";
            io::Error::new(io::ErrorKind::InvalidData, message)
        })
    }

    fn try_print(self, mut bytes: &[u8], text: &mut Vec<u8>) -> Option<()> {
        match self {
            Self::Text => {
                let length = read_vlong(&mut bytes).ok()?;
                (length == bytes.len() as i64).then(|| text.extend_from_slice(bytes))
            }
            Self::RawBytes => counted(bytes).map(|bytes| text.extend_from_slice(bytes)),
            Self::Bytes => counted(bytes)?.iter().enumerate().try_for_each(|(at, byte)| {
                write!(text, "{}{byte:02x}", if at > 0 { " " } else { "" }).ok()
            }),
            Self::Null => bytes.is_empty().then(|| text.extend_from_slice(b"(null)")),
            Self::Boolean => {
                write!(text, "{}", u8::from_be_bytes(bytes.try_into().ok()?) != 0).ok()
            }
            Self::Integer(width) => {
                let first =
                    i64::from(bytes.first().filter(|_| bytes.len() == width)?.cast_signed());
                write!(text, "{}", append_bytes(first, &bytes[1..])).ok()
            }
            Self::VariableInteger => {
                let number = read_vlong(&mut bytes).ok().filter(|_| bytes.is_empty())?;
                write!(text, "{number}").ok()
            }
            Self::Float => {
                write!(text, "{}", format_float(f32::from_be_bytes(bytes.try_into().ok()?))).ok()
            }
            Self::Double => {
                write!(text, "{}", format_float(f64::from_be_bytes(bytes.try_into().ok()?))).ok()
            }
        }
    }
}

/// The bytes that follow their count.
fn counted(bytes: &[u8]) -> Option<&[u8]> {
    let (count, rest) = bytes.split_first_chunk()?;
    (u32::from_be_bytes(*count) as usize == rest.len()).then_some(rest)
}

fn append_bytes(number: i64, bytes: &[u8]) -> i64 {
    bytes.iter().fold(number, |number, &byte| number << 8 | i64::from(byte))
}

/// Reads Hadoop's number of variable length. Its first byte is the number if that is small, and
/// otherwise gives its sign and length.
pub fn read_vlong(stored: &mut impl Read) -> io::Result<i64> {
    let mut bytes = [0; 8];
    stored.read_exact(&mut bytes[..1])?;
    let (is_negative, length) = match bytes[0].cast_signed() {
        small @ -112.. => return Ok(small.into()),
        first @ -120.. => (false, -112 - first),
        first => (true, -120 - first),
    };
    let bytes = &mut bytes[..length as usize];
    stored.read_exact(bytes)?;
    Ok(if is_negative { !append_bytes(0, bytes) } else { append_bytes(0, bytes) })
}
