//! Hadoop's input formats: what a mapper is sent for each line.

use std::io::Read;
use std::num::NonZeroUsize;

use tabmill::Text;

use super::Split;
use super::sequence::Writable;
use crate::Result;
use crate::error::IoContext;
use crate::local::CHUNK;
use crate::local::flow::{ByteSink, OrHalt, pump};
use crate::local::framing::{StageFraming, in_whole_lines, with_line_feeds};
use crate::local::monitor::Monitor;
use crate::local::properties::{self as property, Properties, unsupported};

const PACKAGE: &str = "org.apache.hadoop.mapred.";
const SEQUENCE_FILES: &str = "SequenceFileAsTextInputFormat";
const BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Debug)]
pub struct InputFormat {
    /// The Java class, without [`PACKAGE`].
    class: String,
    /// For KeyValueTextInputFormat, the byte that ends the key. Otherwise the key is an offset.
    key_end: Option<u8>,
    /// How a key and a value are sent, unless the key is ignored.
    keyed: Option<StageFraming>,
    /// For NLineInputFormat.
    pub lines_per_split: Option<usize>,
}

impl InputFormat {
    pub fn new(class: Option<&str>, properties: &Properties) -> Result<Self> {
        let given = class.unwrap_or("TextInputFormat");
        let class = given.trim_prefix(PACKAGE);
        let (key_end, lines_per_split) = match class {
            "TextInputFormat" | SEQUENCE_FILES => (None, None),
            "KeyValueTextInputFormat" => {
                let separator = properties.separator(property::INPUT_SEPARATOR);
                (separator.encode_utf16().next().map(|unit| unit as u8), None)
            }
            "lib.NLineInputFormat" => {
                let count = properties.number(property::LINES_PER_MAP)?;
                (None, Some(count.map_or(1, NonZeroUsize::get)))
            }
            _ => return Err(unsupported(format!("-inputformat {given}"))),
        };
        let ignore_key =
            properties.switch(property::IGNORE_KEY)?.unwrap_or(class == "TextInputFormat");
        let joiner = properties.separator(property::MAP.input.separator);
        Ok(Self {
            class: class.to_owned(),
            key_end,
            keyed: (!ignore_key).then(|| StageFraming::new(joiner, Some(1), Some(joiner))),
            lines_per_split,
        })
    }

    pub fn class(&self) -> String {
        format!("{PACKAGE}{}", self.class)
    }

    /// Whether a mapper is sent the lines as they are.
    pub fn is_plain(&self) -> bool {
        self.key_end.is_none() && self.keyed.is_none() && !self.reads_sequence_files()
    }

    pub fn reads_sequence_files(&self) -> bool {
        self.class == SEQUENCE_FILES
    }

    /// Sends a split's records to a mapper's stdin.
    pub fn feed(&self, split: &Split<'_>, monitor: &Monitor<'_>, stdin: ByteSink<'_>) -> OrHalt {
        if self.reads_sequence_files() {
            return self.feed_pairs(split, monitor, stdin);
        }
        let name = &split.file.name;
        let (mut text, offset) =
            split.unpacked(|stored| split.watched(stored, monitor)).cannot("read", name)?;
        let mut head = Vec::new();
        if offset == 0 {
            text.by_ref().take(BOM.len() as u64).read_to_end(&mut head).cannot("read", name)?;
        }
        let skipped = if head == BOM { BOM.len() } else { 0 };
        let read = |sink: ByteSink<'_>| pump(name, head[skipped..].chain(text), sink);
        if self.is_plain() {
            return with_line_feeds(stdin, read);
        }

        let mut records = Vec::new();
        let mut send = |offset: u64, line: Text<'_>| {
            // A BOM counts as part of the first line.
            let offset = if offset == skipped as u64 { 0 } else { offset };
            self.write_record(offset, line, &mut records);
            if records.len() >= CHUNK {
                stdin(&records)?;
                records.clear();
            }
            Ok(())
        };
        for_each_line(offset + skipped as u64, &mut send, read)?;
        stdin(&records)
    }

    /// Sends the keys and values of a SequenceFile, as Java prints them.
    fn feed_pairs(&self, split: &Split<'_>, monitor: &Monitor<'_>, stdin: ByteSink<'_>) -> OrHalt {
        let name = &split.file.name;
        let opened = split.file.sequence(split.range.clone(), |it| split.watched(it, monitor));
        let (header, mut pairs) = opened.cannot("read", name)?;
        let key_type = Writable::of(&header.key_class).cannot("read", name)?;
        let value_type = Writable::of(&header.value_class).cannot("read", name)?;
        let (mut key, mut value, mut records) = (Vec::new(), Vec::new(), Vec::new());
        while let Some([stored_key, stored_value]) = pairs.next_pair().cannot("read", name)? {
            key_type.print(stored_key, &mut key).cannot("read", name)?;
            value_type.print(stored_value, &mut value).cannot("read", name)?;
            self.write_pair(&key, &value, &mut records);
            key.clear();
            value.clear();
            if records.len() >= CHUNK {
                stdin(&records)?;
                records.clear();
            }
        }
        stdin(&records)
    }

    fn write_record(&self, offset: u64, line: Text<'_>, out: &mut Vec<u8>) {
        let mut digits = itoa::Buffer::new();
        let (key, value) = match self.key_end {
            Some(byte) => tabmill::split::key_value(line, &[byte], 1),
            None => (digits.format(offset).as_bytes(), line.as_bytes()),
        };
        self.write_pair(key, value, out);
    }

    fn write_pair(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) {
        match &self.keyed {
            Some(framing) => framing.join(key, value, out),
            None => out.extend(value.iter().chain(b"\n")),
        }
    }
}

/// Calls `each` with every line that `produce` writes, and its offset, counting from `offset`.
pub fn for_each_line(
    mut offset: u64,
    each: &mut dyn FnMut(u64, Text<'_>) -> OrHalt,
    produce: impl FnOnce(ByteSink<'_>) -> OrHalt,
) -> OrHalt {
    let mut split = |block: &[u8]| {
        for line in tabmill::split::lines(block) {
            let within = line.as_ptr().addr() - block.as_ptr().addr();
            each(offset + within as u64, line)?;
        }
        offset += block.len() as u64;
        Ok(())
    };
    in_whole_lines(&mut split, produce)
}
