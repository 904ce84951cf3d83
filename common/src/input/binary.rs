//! The kinds of file that are not text, which would read as noise.

use std::io::{self, Chain, Cursor, Read, Take};
use std::path::Path;

use bstr::ByteSlice;

/// How many bytes tell a file's kind.
const HEAD: usize = 512;

/// A kind of file that is not text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the name of a file format")]
pub enum Binary {
    Gzip,
    Deflate,
    Bzip2,
    Zstd,
    Xz,
    Lz4,
    Lzo,
    Snappy,
    Zip,
    SevenZip,
    Tar,
    OldOffice,
    Pdf,
    Sqlite,
    Parquet,
    Orc,
    Avro,
    Arrow,
    SequenceFile,
    /// Hadoop's framing of snappy or lz4. Only a file's suffix tells which.
    HadoopBlocks,
}

/// The suffixes of compressed files. Hadoop goes by these alone.
const SUFFIXES: [(Binary, &str); 9] = [
    (Binary::Gzip, "gz"),
    (Binary::Deflate, "deflate"),
    (Binary::Bzip2, "bz2"),
    (Binary::Zstd, "zst"),
    (Binary::Xz, "xz"),
    (Binary::Lz4, "lz4"),
    (Binary::Lzo, "lzo"),
    (Binary::Snappy, "snappy"),
    (Binary::Zip, "zip"),
];

impl Binary {
    /// About how many times smaller a text is when it is compressed.
    pub const USUAL_COMPRESSION: u64 = 8;

    /// The compression that a file's suffix names, in any case.
    pub fn by_suffix(path: impl AsRef<Path>) -> Option<Self> {
        let suffix = path.as_ref().extension()?;
        SUFFIXES.iter().find(|(_, known)| suffix.eq_ignore_ascii_case(known)).map(|&(kind, _)| kind)
    }

    /// The suffix, without its dot, of a file that is compressed in this way.
    pub fn suffix(self) -> Option<&'static str> {
        SUFFIXES.iter().find(|&&(kind, _)| kind == self).map(|&(_, suffix)| suffix)
    }

    /// The kind of the file that starts with `head`.
    ///
    /// No signature here holds a CR, which Hadoop would have rewritten. One that is also a word
    /// counts only with what follows it in a real file.
    pub fn by_signature(head: &[u8]) -> Option<Self> {
        let is_noise = || has_controls(head) && !is_utf8(head);
        Some(match head {
            [0x1f, 0x8b, 8, ..] => Self::Gzip,
            [b'x', 0x9c | 0xda, ..] if has_controls(head) => Self::Deflate,
            [b'x', 0x01 | b'^', ..] if is_noise() => Self::Deflate,
            // A block that is stored as it is has its length, and then the same inverted.
            [b'x', 0x01, 0 | 1, low, high, rest @ ..] if rest.starts_with(&[!low, !high]) => {
                Self::Deflate
            }
            [b'B', b'Z', b'h', b'1'..=b'9', block @ ..]
                if block.starts_with(b"1AY&SY") || block.starts_with(b"\x17rE8P\x90") =>
            {
                Self::Bzip2
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [b'P', b'*', b'M', 0x18, ..] => Self::Zstd,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            [0x04, b'"', b'M', 0x18, ..] | [0x02, b'!', b'L', 0x18, ..] => Self::Lz4,
            [0x89, b'L', b'Z', b'O', 0, ..] => Self::Lzo,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Self::SevenZip,
            [0xd0, 0xcf, 0x11, 0xe0, 0xa1, 0xb1, ..] => Self::OldOffice,
            [b'%', b'P', b'D', b'F', b'-', ..] if !is_utf8(head) => Self::Pdf,
            [b'P', b'A', b'R', b'1', 0x15, ..] => Self::Parquet,
            [b'P', b'A', b'R', b'1' | b'E', ..] if is_noise() => Self::Parquet,
            [b'O', b'R', b'C', ..] if has_controls(head) => Self::Orc,
            [b'O', b'b', b'j', 1, ..] if head.contains_str("avro.") => Self::Avro,
            [b'S', b'E', b'Q', 4..=6, ..] => Self::SequenceFile,
            // Two sizes of about 256 KiB at most, and a chunk. No chunk starts with a zero.
            [0, 0..=4, _, _, 0, 0..=4, _, _, 1..=255, ..] if is_noise() => Self::HadoopBlocks,
            _ if head.starts_with(b"\xff\x06\0\0sNaPpY") => Self::Snappy,
            _ if head.starts_with(b"SQLite format 3\0") => Self::Sqlite,
            _ if head.starts_with(b"ARROW1\0\0") => Self::Arrow,
            _ if matches!(head.get(256..263), Some(b"\0ustar\0" | b"\0ustar ")) => Self::Tar,
            _ => return None,
        })
    }

    /// Why a task cannot read such a file, and what to do instead.
    pub fn refusal(self) -> String {
        let (what, remedy) = self.description();
        let or = match (self, self.suffix()) {
            (Self::Parquet | Self::SequenceFile, _) => {
                ", or give it to a ready-made job as a file on a disk or in HDFS".into()
            }
            (Self::Lzo | Self::Zip, _) | (_, None) => String::new(),
            (_, Some(suffix)) => {
                format!(", or make it a job's input under a name that ends in .{suffix}")
            }
        };
        format!("it is {what}; {remedy}{or}")
    }

    /// What such a file is, and how to get text out of it.
    pub(crate) fn description(self) -> (&'static str, &'static str) {
        const EXPORT: &str = "export it as CSV or JSON lines";
        const REWRITE: &str = "export it as Parquet, CSV or JSON lines";
        const HADOOP_TEXT: &str = "unpack it with `hadoop fs -text FILE`";
        match self {
            Self::Gzip => ("compressed with gzip", "unpack it with `gzip -dc <FILE`"),
            Self::Deflate => ("compressed with deflate", "unpack it with `pigz -dz <FILE`"),
            Self::Bzip2 => ("compressed with bzip2", "unpack it with `bzip2 -dc <FILE`"),
            Self::Zstd => ("compressed with zstd", "unpack it with `zstd -dc <FILE`"),
            Self::Xz => ("compressed with xz", "unpack it with `xz -dc <FILE`"),
            Self::Lz4 => (
                "compressed with lz4",
                "unpack it with `lz4 -dc <FILE`, or with `hadoop fs -text FILE` if Hadoop wrote it",
            ),
            Self::Lzo => ("compressed with lzo", "unpack it with `lzop -dc <FILE`"),
            Self::Snappy => (
                "compressed with snappy",
                "unpack it with `snzip -dc <FILE`, or with `hadoop fs -text FILE` if Hadoop wrote it",
            ),
            Self::Zip => (
                "a zip archive or an Excel workbook",
                "unpack an archive with `unzip`, and save a workbook as CSV",
            ),
            Self::SevenZip => ("a 7z archive", "unpack it with `7z x FILE`"),
            Self::Tar => ("a tar archive", "unpack it with `tar -xf FILE`"),
            Self::OldOffice => ("an Excel or Word file", "save it as CSV or as plain text"),
            Self::Pdf => ("a PDF", "take its text out with `pdftotext FILE`"),
            Self::Sqlite => ("an SQLite database", EXPORT),
            Self::Parquet => ("a Parquet file", EXPORT),
            Self::Orc => ("an ORC file", REWRITE),
            Self::Avro => ("an Avro file", REWRITE),
            Self::Arrow => ("an Arrow file", REWRITE),
            Self::SequenceFile => ("a SequenceFile", HADOOP_TEXT),
            Self::HadoopBlocks => (
                "compressed with Hadoop's snappy or lz4",
                "make it a job's input under a name that ends in .snappy or .lz4, \
                 or unpack such a file with `hadoop fs -text FILE`",
            ),
        }
    }
}

/// Whether there are bytes that neither text, terminal colours nor Hive's delimiters account for.
fn has_controls(head: &[u8]) -> bool {
    head.iter().any(|byte| matches!(byte, 0 | 0x04..=0x08 | 0x0e..=0x19))
}

/// The last character may be cut short.
fn is_utf8(head: &[u8]) -> bool {
    str::from_utf8(head).err().is_none_or(|error| error.error_len().is_none())
}

/// A reader whose first bytes can be looked at before they are read.
pub struct Peeked<R>(Chain<Cursor<Vec<u8>>, Take<R>>);

impl<R: Read> Peeked<R> {
    /// Reads enough to tell the kind of file. A pipe that has sent a line of text is not waited for.
    pub fn new(mut reader: R) -> io::Result<Self> {
        let (mut head, mut filled, mut rest) = (vec![0; HEAD], 0, u64::MAX);
        let is_text = |head: &[u8]| {
            let is_word = |signature| head.starts_with(signature);
            head.contains(&b'\n')
                && !has_controls(head)
                && is_utf8(head)
                && ![&b"ORC"[..], b"%PDF"].into_iter().any(is_word)
        };
        while rest > 0 && filled < HEAD && !is_text(&head[..filled]) {
            match reader.read(&mut head[filled..]) {
                // A terminal says only once that its input has ended.
                Ok(0) => rest = 0,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        head.truncate(filled);
        Ok(Self(Cursor::new(head).chain(reader.take(rest))))
    }

    /// The first bytes.
    pub fn head(&self) -> &[u8] {
        self.0.get_ref().0.get_ref()
    }
}

impl<R: Read> Read for Peeked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}
