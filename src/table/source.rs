//! The bytes of a table, which can be read more than once.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::Dialect;
use crate::{Error, Result, limits};

pub(super) type Stream = Box<dyn Read + Send + Sync>;

/// A file, or what came through a pipe.
pub(super) struct Source {
    /// What messages call it.
    pub name: String,
    pub content: Content,
    /// Its bytes, before they are unpacked or decoded.
    pub size: u64,
    magic: Vec<u8>,
}

pub(super) enum Content {
    File(PathBuf),
    Memory(Bytes),
}

impl Source {
    /// The path `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::drain("standard input", io::stdin().lock());
        }
        let name = path.display().to_string();
        let file = File::open(path).map_err(Error::reading(path))?;
        let metadata = file.metadata().map_err(Error::reading(path))?;
        if !metadata.is_file() {
            return Self::drain(&name, file);
        }
        let mut magic = Vec::new();
        file.take(4).read_to_end(&mut magic).map_err(Error::reading(path))?;
        Ok(Self { name, content: Content::File(path.to_owned()), size: metadata.len(), magic })
    }

    pub fn in_memory(name: &str, bytes: Vec<u8>) -> Self {
        let magic = bytes.iter().take(4).copied().collect();
        Self {
            name: name.to_owned(),
            size: bytes.len() as u64,
            content: Content::Memory(bytes.into()),
            magic,
        }
    }

    fn drain(name: &str, pipe: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        pipe.take(limits::PIPE_BYTES + 1).read_to_end(&mut bytes).map_err(Error::reading(Path::new(name)))?;
        if bytes.len() as u64 > limits::PIPE_BYTES {
            let most = limits::PIPE_BYTES >> 30;
            return Err(Error::Input(format!("{name}: a pipe may carry {most} GiB; save it as a file")));
        }
        Ok(Self::in_memory(name, bytes))
    }

    pub fn is_parquet(&self) -> bool {
        self.magic == b"PAR1"
    }

    /// The content as UTF-8 text, from its start.
    pub fn text(&self, dialect: &Dialect) -> Result<Stream> {
        let foreign = match self.magic[..] {
            [b'P', b'K', 3, 4] | [0xd0, 0xcf, 0x11, 0xe0] => Some("a workbook or a zip archive"),
            [0xfd, b'7', b'z', b'X'] | [b'B', b'Z', b'h', b'1'..=b'9'] | [0x28, 0xb5, 0x2f, 0xfd] => {
                Some("compressed, and not by gzip")
            }
            [b'{', b'"', ..] | [b'[', b'{', ..] | [b'[' | b'{', b'\r' | b'\n', ..] => Some("JSON"),
            _ => None,
        };
        if let Some(format) = foreign {
            return Err(self.error(format!("this is {format}; save the table as CSV or Parquet")));
        }
        let mut stream: Stream = match &self.content {
            Content::File(path) => Box::new(File::open(path).map_err(Error::reading(path))?),
            Content::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        };
        if self.magic.starts_with(b"\x1f\x8b") {
            stream = Box::new(MultiGzDecoder::new(stream));
        }
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(dialect.encoding()?).bom_override(true).utf8_passthru(true).strip_bom(true);
        Ok(Box::new(decoder.build(stream)))
    }

    /// Something is wrong with the file as a whole.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::Input(format!("{}: {cause}", self.name))
    }
}
