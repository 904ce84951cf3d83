//! The compression formats of input and part files.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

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
    /// The codec that a file's suffix names, in any case.
    pub fn from_path(path: &Path) -> Result<Option<Self>> {
        let suffix = path.extension().unwrap_or_default().to_ascii_lowercase();
        // Hadoop reads some of these, and would take the others for text.
        if ["snappy", "lz4", "lzo", "xz", "zip"].iter().any(|other| suffix == *other) {
            return Err(Error::Failed(format!(
                "cannot read {}: the local engine has no codec for .{}; unpack it, or use .gz, .bz2 or .zst",
                path.display(),
                suffix.display()
            )));
        }
        let all = [Self::Gzip, Self::Deflate, Self::Bzip2, Self::Zstd];
        Ok(all.into_iter().find(|codec| suffix == codec.suffix()))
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
        match self {
            Self::Gzip => "gz",
            Self::Deflate => "deflate",
            Self::Bzip2 => "bz2",
            Self::Zstd => "zst",
        }
    }

    pub fn decoder<'a>(
        self,
        stored: impl Read + Send + 'a,
    ) -> io::Result<Box<dyn Read + Send + 'a>> {
        let stored = BufReader::with_capacity(CHUNK, stored);
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(stored)),
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(stored)),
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
