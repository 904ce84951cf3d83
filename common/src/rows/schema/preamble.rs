//! The lines at a file's start that say how to read it: Excel's `sep=`, and those marked with `#`.

use std::ops::Range;

use bstr::ByteSlice;

use crate::split;

#[derive(Default)]
pub(super) struct Preamble<'a> {
    /// The delimiter that a first line such as `sep=;` states.
    pub delimiter: Option<u8>,
    /// The lines after it that start with `#` or are comments.
    pub marked: Range<usize>,
    /// The last of those that lists the fields of a W3C, CloudFront or Zeek log.
    pub fields_line: Option<&'a [u8]>,
}

impl<'a> Preamble<'a> {
    pub fn of(text: &'a [u8], comment: Option<u8>) -> Self {
        let mut preamble = Self::default();
        for (index, line) in split::lines(text).enumerate() {
            let end = split::after_line(text, line.offset_in(text) + line.len());
            match *line.as_bytes().trim_with(|c| c == '"') {
                [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ref padding @ ..]
                    if index == 0 && padding.iter().all(|&byte| byte == delimiter) =>
                {
                    (preamble.delimiter, preamble.marked) = (Some(delimiter), end..end);
                }
                _ if line.trim_ascii().is_empty() => {}
                _ if line[0] == b'#' || comment == Some(line[0]) => preamble.marked.end = end,
                _ => break,
            }
            if line.starts_with(b"#Fields:") || line.starts_with(b"#fields\t") {
                preamble.fields_line = Some(line.as_bytes());
            }
        }
        preamble
    }

    /// The names of a log's fields.
    pub fn fields(&self) -> Option<Vec<String>> {
        let list = self.fields_line?["#Fields:".len()..].to_str_lossy();
        let names = list.split([' ', '\t', ',']).filter(|name| !name.is_empty());
        Some(names.map(str::to_owned).collect())
    }
}
