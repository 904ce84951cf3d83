//! Text and keys that outlive the input's buffer.

use std::borrow::Borrow;
use std::fmt;

use crate::{Emit, Fields, Key, Result, Text};

/// An owned [`Text`], for state that lasts from one record to the next.
///
/// It is emitted as it was read, whereas a copy in a `String` or `Vec<u8>` would have its
/// backslashes escaped. As the key of a map, it is looked up by bytes.
///
/// ```
/// # fn example(word: tabmill::Text) {
/// let mut seen = std::collections::HashSet::new();
/// if !seen.contains(word.as_bytes()) {
///     seen.insert(word.to_buf());
/// }
/// # }
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextBuf(Box<[u8]>);

impl Text<'_> {
    /// A copy to keep.
    pub fn to_buf(self) -> TextBuf {
        TextBuf(self.as_bytes().into())
    }
}

impl TextBuf {
    /// The text, borrowed.
    pub fn as_text(&self) -> Text<'_> {
        Text::new(&self.0)
    }
}

impl Borrow<[u8]> for TextBuf {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

impl Emit for TextBuf {
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        self.as_text().emit(fields)
    }
}

impl fmt::Debug for TextBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_text().fmt(f)
    }
}

/// An owned [`Key`]. Keys are ordered as Hadoop orders them, by bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KeyBuf(TextBuf);

impl Key<'_> {
    /// A copy to keep.
    pub fn to_buf(self) -> KeyBuf {
        KeyBuf(self.text().to_buf())
    }
}

impl KeyBuf {
    /// The key, borrowed.
    pub fn as_key(&self) -> Key<'_> {
        Key(self.0.as_text())
    }
}

impl Emit for KeyBuf {
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        self.as_key().emit(fields)
    }
}
