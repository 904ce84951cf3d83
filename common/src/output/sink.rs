//! The stream at the end of an output.

use std::io::Write;

use crate::{Error, Result};

/// Turns whole lines into what is written in their place.
pub type Recode = Box<dyn FnMut(&[u8], &mut Vec<u8>) -> Result<()>>;

pub(crate) struct RecodingSink<'a> {
    stream: &'a mut dyn Write,
    pub recode: Option<Recode>,
}

impl<'a> RecodingSink<'a> {
    pub fn new(stream: &'a mut dyn Write) -> Self {
        Self { stream, recode: None }
    }

    pub fn write(&mut self, lines: &[u8]) -> Result<()> {
        let Some(recode) = &mut self.recode else {
            return self.stream.write_all(lines).map_err(Error::writing);
        };
        let mut recoded = Vec::with_capacity(2 * lines.len());
        recode(lines, &mut recoded)?;
        self.stream.write_all(&recoded).map_err(Error::writing)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.stream.flush().map_err(Error::writing)
    }
}
