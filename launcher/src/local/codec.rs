//! The compression formats of input and part files.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use flate2::bufread::ZlibDecoder;
use tabmill::Binary;

use super::CHUNK;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Codec {
    Gzip,
    Deflate,
    Bzip2,
    Zstd,
}

impl Codec {
    /// The codec that reads a kind of file, if there is one.
    pub fn of(binary: Binary) -> Option<Self> {
        let all = [Self::Gzip, Self::Deflate, Self::Bzip2, Self::Zstd];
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
            _ => None,
        }
    }

    pub fn suffix(self) -> &'static str {
        self.binary().suffix().expect("every compression has a suffix")
    }

    fn binary(self) -> Binary {
        match self {
            Self::Gzip => Binary::Gzip,
            Self::Deflate => Binary::Deflate,
            Self::Bzip2 => Binary::Bzip2,
            Self::Zstd => Binary::Zstd,
        }
    }

    pub fn decoder<'a>(
        self,
        stored: impl Read + Send + 'a,
    ) -> io::Result<Box<dyn Read + Send + 'a>> {
        let stored = BufReader::with_capacity(CHUNK, stored);
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(stored)),
            Self::Deflate => Box::new(MultiZlibDecoder(ZlibDecoder::new(Box::new(stored)))),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(stored)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(stored)?),
        })
    }

    pub fn encoder(self, file: File) -> io::Result<Box<dyn Encoder>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::write::GzEncoder::new(file, Default::default())),
            Self::Deflate => Box::new(flate2::write::ZlibEncoder::new(file, Default::default())),
            Self::Bzip2 => Box::new(bzip2::write::BzEncoder::new(file, Default::default())),
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(file, 0)?;
                encoder.include_checksum(true)?;
                Box::new(encoder)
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
    bzip2::write::BzEncoder<File>,
    zstd::Encoder<'static, File>
);
