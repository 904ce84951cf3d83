//! The compression formats of input and part files.

pub(super) mod blocks;
pub(super) mod bzip2;
mod bzip2_cutter;
mod parallel;
mod read_ahead;

use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use flate2::bufread::ZlibDecoder;
use lz4_flex::frame::FrameDecoder;
use tabmill::engine::Binary;

use self::blocks::{BlockReader, LEGACY_SIGNATURE, Packing, block_too_large};
use self::bzip2::Bzip2Reader;
use self::bzip2_cutter::Bzip2Blocks;
use self::parallel::Members;
pub use self::parallel::{BoxedReader, Cutter, Marked, Open, Parallel};
pub use self::read_ahead::ReadAhead;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Codec {
    Gzip,
    Deflate,
    Bzip2,
    Zstd,
    Xz,
    Snappy,
    Lz4,
}

impl Codec {
    /// The codec that reads a kind of file, if there is one.
    pub fn of(binary: Binary) -> Option<Self> {
        use Codec::*;
        let all = [Gzip, Deflate, Bzip2, Zstd, Xz, Snappy, Lz4];
        all.into_iter().find(|codec| codec.binary() == binary)
    }

    /// The codec that a file's suffix names. A compression that has none here is an error.
    pub fn from_path(path: &Path) -> Result<Option<Self>> {
        let refuse = |binary: Binary| {
            Error::Failed(format!("cannot read {}: {}", path.display(), binary.refusal()))
        };
        Binary::by_suffix(path)
            .map(|binary| Self::of(binary).ok_or_else(|| refuse(binary)))
            .transpose()
    }

    /// The codec that does the work of one of Hadoop's classes.
    pub fn from_class(class: &str) -> Option<Self> {
        match class.strip_prefix("org.apache.hadoop.io.compress.")? {
            "GzipCodec" => Some(Self::Gzip),
            "DefaultCodec" | "DeflateCodec" => Some(Self::Deflate),
            "BZip2Codec" => Some(Self::Bzip2),
            "ZStandardCodec" => Some(Self::Zstd),
            "SnappyCodec" => Some(Self::Snappy),
            "Lz4Codec" => Some(Self::Lz4),
            _ => None,
        }
    }

    pub fn suffix(self) -> &'static str {
        self.binary().suffix().expect("every compression has a suffix")
    }

    pub fn binary(self) -> Binary {
        match self {
            Self::Gzip => Binary::Gzip,
            Self::Deflate => Binary::Deflate,
            Self::Bzip2 => Binary::Bzip2,
            Self::Zstd => Binary::Zstd,
            Self::Xz => Binary::Xz,
            Self::Snappy => Binary::Snappy,
            Self::Lz4 => Binary::Lz4,
        }
    }

    /// A decoder whose window or block takes no more than `limit` bytes.
    pub fn decoder<'a>(
        self,
        mut stored: impl BufRead + Send + 'a,
        limit: usize,
    ) -> io::Result<BoxedReader<'a>> {
        // Hadoop's framings have no signature. Those of `snzip` and `lz4` do.
        let is_signed = matches!(self, Self::Snappy | Self::Lz4)
            && Binary::by_signature(stored.fill_buf()?) == Some(self.binary());
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(stored)),
            Self::Deflate => Box::new(MultiZlibDecoder(ZlibDecoder::new(Box::new(stored)))),
            Self::Bzip2 => Box::new(Bzip2Reader::new(stored)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(stored)?;
                decoder.window_log_max(limit.ilog2().min(30))?;
                Box::new(Windowed(decoder))
            }
            Self::Xz => {
                let kibibytes = (limit >> 10).try_into().unwrap_or(u32::MAX);
                Box::new(Windowed(lzma_rust2::XzReader::new_mem_limit(stored, true, kibibytes)))
            }
            Self::Snappy if is_signed => Box::new(snap::read::FrameDecoder::new(stored)),
            Self::Lz4 if stored.fill_buf()?.starts_with(&LEGACY_SIGNATURE) => {
                Box::new(BlockReader::new(stored, Packing::LegacyLz4, limit))
            }
            Self::Lz4 if is_signed => Box::new(Lz4Frames(FrameDecoder::new(Unending(stored)))),
            Self::Snappy => Box::new(BlockReader::new(stored, Packing::Snappy, limit)),
            Self::Lz4 => Box::new(BlockReader::new(stored, Packing::Lz4, limit)),
        })
    }

    /// Decodes a piece of a file, which may grow to `limit` bytes.
    pub fn unpack(self, packed: &[u8], limit: usize) -> io::Result<Vec<u8>> {
        let mut unpacked = Vec::new();
        self.decoder(packed, limit)?.take(limit as u64).read_to_end(&mut unpacked)?;
        (unpacked.len() < limit).then_some(unpacked).ok_or_else(block_too_large)
    }

    /// What finds the parts that can be decoded side by side, if there may be any.
    pub fn cutter(self) -> Option<Box<dyn Cutter>> {
        match self {
            Self::Gzip => Some(Box::new(Members::GZIP)),
            Self::Zstd => Some(Box::new(Members::ZSTD)),
            Self::Bzip2 => Some(Box::<Bzip2Blocks>::default()),
            Self::Deflate | Self::Xz | Self::Snappy | Self::Lz4 => None,
        }
    }

    pub fn has_encoder(self) -> bool {
        !matches!(self, Self::Xz | Self::Snappy | Self::Lz4)
    }

    pub fn encoder(self, file: File) -> io::Result<Box<dyn Encoder>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::write::GzEncoder::new(file, Default::default())),
            Self::Deflate => Box::new(flate2::write::ZlibEncoder::new(file, Default::default())),
            Self::Bzip2 => Box::new(::bzip2::write::BzEncoder::new(file, Default::default())),
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(file, 0)?;
                encoder.include_checksum(true)?;
                Box::new(encoder)
            }
            Self::Xz | Self::Snappy | Self::Lz4 => return Err(io::ErrorKind::Unsupported.into()),
        })
    }
}

/// A decoder whose window has a limit. It says how to raise that.
struct Windowed<R>(R);

impl<R: Read> Read for Windowed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            // zstd has one kind for all errors.
            let is_zstds = error.to_string().contains("too much memory");
            match is_zstds || error.kind() == io::ErrorKind::OutOfMemory {
                true => io::Error::other("its window is larger than --memory allows; raise that"),
                false => error,
            }
        })
    }
}

/// Reads one stream after another, as Hadoop does and as the other decoders do by themselves.
struct MultiZlibDecoder<'a>(ZlibDecoder<Box<dyn BufRead + Send + 'a>>);

impl Read for MultiZlibDecoder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            if count > 0 || buffer.is_empty() || self.0.get_mut().fill_buf()?.is_empty() {
                return Ok(count);
            }
            let rest = self.0.reset(Box::new(io::empty()));
            *self.0.get_mut() = rest;
        }
    }
}

/// Reads one frame after another. By itself the decoder stops after each.
struct Lz4Frames<R: Read>(FrameDecoder<Unending<R>>);

impl<R: BufRead> Read for Lz4Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            if count > 0 || buffer.is_empty() || self.0.get_mut().0.fill_buf()?.is_empty() {
                return Ok(count);
            }
        }
    }
}

/// Fails at its end, which that decoder would take for the end of a frame.
struct Unending<R>(R);

impl<R: Read> Read for Unending<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(io::Error::other("it ends inside a frame of lz4")),
            count => Ok(count),
        }
    }
}

/// A writer whose file is only complete after one last call.
pub trait Encoder: Write {
    fn close(self: Box<Self>) -> io::Result<File>;
}

impl Encoder for File {
    fn close(self: Box<Self>) -> io::Result<File> {
        Ok(*self)
    }
}

macro_rules! closed_by_finish {
    ($($encoder:ty),*) => {$(
        impl Encoder for $encoder {
            fn close(self: Box<Self>) -> io::Result<File> {
                self.finish()
            }
        }
    )*};
}

closed_by_finish!(
    flate2::write::GzEncoder<File>,
    flate2::write::ZlibEncoder<File>,
    ::bzip2::write::BzEncoder<File>,
    zstd::Encoder<'static, File>
);
