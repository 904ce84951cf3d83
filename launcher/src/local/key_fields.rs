//! The `-k` options of Hadoop's KeyFieldBasedPartitioner and KeyFieldBasedComparator.

use memchr::memmem;
use tabmill::engine::streaming::Collation;

/// Some stretches of a key, each with its way of sorting.
#[derive(Clone, Debug)]
pub struct KeyFields {
    separator: Vec<u8>,
    spans: Vec<KeySpec>,
}

/// One `-k`.
#[derive(Clone, Copy, Debug, Default)]
struct KeySpec {
    start: KeyPosition,
    /// Field 0 is the end of the key, and byte 0 the end of the field.
    end: KeyPosition,
    collation: Collation,
}

/// A field and a byte in it, both counted from 1.
#[derive(Clone, Copy, Debug, Default)]
struct KeyPosition {
    field: usize,
    byte: usize,
}

impl KeyFields {
    /// Reads options such as `-k1,1 -k2,2nr`. Words that Hadoop skips go to `ignored`.
    pub fn parse(
        options: &str,
        separator: &str,
        mut ignored: impl FnMut(&str),
    ) -> Result<Self, String> {
        let mut spans = Vec::new();
        let mut whole = KeySpec::parse("1").expect("a valid span");
        let mut words = options.split_ascii_whitespace();
        while let Some(word) = words.next() {
            if let Some(attached) = word.strip_prefix("-k") {
                let text = if attached.is_empty() { words.next().unwrap_or("") } else { attached };
                let complaint = || format!("-k{text} is not -kFIELD[.BYTE][nr][,FIELD[.BYTE][nr]]");
                spans.push(KeySpec::parse(text).ok_or_else(complaint)?);
            } else if matches!(word, "-n" | "-r" | "-nr") {
                whole.take_flags(word);
            } else {
                ignored(word);
            }
        }
        for span in spans.iter_mut().filter(|span| span.collation == Collation::default()) {
            span.collation = whole.collation;
        }
        if separator.len() > 1 && spans.iter().any(|span| span.start.field.max(span.end.field) > 1)
        {
            return Err(format!(
                "Hadoop misplaces fields if their separator, here {separator:?}, is longer than one byte"
            ));
        }
        if spans.is_empty() {
            spans.push(whole);
        }
        let separator = separator.into();
        Ok(Self { separator, spans })
    }

    /// The chosen stretches of `key`, without those that it lacks.
    pub fn select<'a>(&self, key: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        self.spans.iter().filter_map(move |span| self.find(span, key))
    }

    /// Appends bytes that sort as the options say that `key` should, whatever follows them.
    pub fn encode(&self, key: &[u8], out: &mut Vec<u8>) {
        for span in &self.spans {
            span.collation.encode(self.find(span, key), out);
        }
    }

    fn find<'a>(&self, span: &KeySpec, key: &'a [u8]) -> Option<&'a [u8]> {
        let start = self.field(key, span.start.field)?.start.saturating_add(span.start.byte - 1);
        let end = match (self.field(key, span.end.field), span.end.byte) {
            (None, _) => key.len(),
            (Some(field), 0) => field.end,
            (Some(field), byte) => field.start.saturating_add(byte).min(key.len()),
        };
        (start < key.len()).then(|| &key[start..end.max(start)])
    }

    fn field(&self, key: &[u8], number: usize) -> Option<std::ops::Range<usize>> {
        let next = |from: usize| match *self.separator {
            [byte] => key[from..].iter().position(|&other| other == byte),
            _ => memmem::find(&key[from..], &self.separator),
        };
        let mut start = 0;
        for _ in 0..number.checked_sub(1)? {
            start += next(start)? + self.separator.len();
        }
        Some(start..next(start).map_or(key.len(), |length| start + length))
    }
}

impl KeySpec {
    fn parse(text: &str) -> Option<Self> {
        let (start, end) = text.split_once(',').unwrap_or((text, "0"));
        let mut span = Self {
            start: KeyPosition::parse(start, 1)
                .filter(|place| place.field > 0 && place.byte > 0)?,
            end: KeyPosition::parse(end, 0)?,
            ..Self::default()
        };
        span.take_flags(text);
        Some(span)
    }

    fn take_flags(&mut self, text: &str) {
        self.collation.numeric |= text.contains('n');
        self.collation.reverse |= text.contains('r');
    }
}

impl KeyPosition {
    fn parse(text: &str, default_byte: usize) -> Option<Self> {
        let text = text.trim_end_matches(['n', 'r']);
        let (field, byte) = match text.split_once('.') {
            Some((field, byte)) => (field, byte.parse().ok()?),
            None => (text, default_byte),
        };
        let field = field.parse().ok()?;
        Some(Self { field, byte })
    }
}
