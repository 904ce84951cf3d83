//! How values are written as fields, so that no text can break the framing.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use crate::text::{ABSENT, padded};
use crate::{Key, Result, Text};

/// A value that can be written as a key or a value.
///
/// | Type | Written as |
/// |---|---|
/// | strings, bytes, `format_args!` | TAB, CR, LF and backslash become `\t`, `\r`, `\n`, `\\` |
/// | [`Text`] | as it was read; but in a key, TAB becomes `\t` |
/// | [`Key`] | as it was read |
/// | numbers | plain decimals, floats with the fewest digits that identify them |
/// | tuples | tab-separated fields |
/// | `None` | `\N` |
///
/// So pass on input as `Text`, or keep it as a [`TextBuf`](crate::TextBuf): by way of a string, its
/// backslashes are doubled.
pub trait Emit {
    /// Appends the value to `fields`.
    fn emit(&self, fields: &mut Fields) -> Result<()>;

    /// The value as a finished key, if it is one. It saves a tally a copy.
    #[inline]
    fn as_key(&self) -> Option<Key<'_>> {
        None
    }
}

/// The record being written, as an [`Emit`] sees it.
#[derive(Default)]
pub struct Fields {
    pub(crate) bytes: Vec<u8>,
    pub(crate) in_key: bool,
}

impl Fields {
    /// Ends one field and starts the next.
    #[inline]
    pub fn tab(&mut self) {
        self.bytes.push(b'\t');
    }

    /// Writes `items` as tab-separated fields.
    #[inline(always)]
    pub fn join(&mut self, items: impl IntoIterator<Item: Emit>) -> Result<()> {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.tab();
            }
            item.emit(self)?;
        }
        Ok(())
    }

    /// What has been written.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Forgets what it holds, and writes `key`.
    #[inline]
    pub(crate) fn render_key(&mut self, key: impl Emit) -> Result<Text<'_>> {
        self.bytes.clear();
        self.in_key = true;
        key.emit(self)?;
        Ok(padded(&mut self.bytes))
    }
}

/// The bytes that [`escape`] rewrites.
pub(crate) const ESCAPED: [u8; 4] = *b"\t\r\n\\";

/// How `byte` is written, if it is one of [`ESCAPED`].
#[inline]
pub(crate) fn escaped(byte: u8) -> Option<[u8; 2]> {
    ESCAPED.iter().position(|&special| special == byte).map(|index| [b'\\', b"trn\\"[index]])
}

/// Appends `text` with `\t`, `\r`, `\n` and `\\` for what would break a line's framing.
#[inline]
pub fn escape(mut text: Text<'_>, into: &mut Vec<u8>) {
    while let Some(at) = text.find_any(ESCAPED) {
        text.slice(0..at).append_to(into);
        into.extend(escaped(text[at]).into_iter().flatten());
        text = text.slice(at + 1..text.len());
    }
    text.append_to(into);
}

impl Emit for Text<'_> {
    #[inline(always)]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        if fields.in_key && self.holds_any(*b"\t") {
            fields.bytes.extend(bstr::ByteSlice::replace(self.as_bytes(), "\t", "\\t"));
        } else {
            self.append_to(&mut fields.bytes);
        }
        Ok(())
    }

    #[inline]
    fn as_key(&self) -> Option<Key<'_>> {
        (!self.holds_any(*b"\t")).then_some(Key(*self))
    }
}

impl Emit for Key<'_> {
    #[inline(always)]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        self.append_to(&mut fields.bytes);
        Ok(())
    }

    #[inline]
    fn as_key(&self) -> Option<Key<'_>> {
        Some(*self)
    }
}

impl<T: Emit + ?Sized> Emit for &T {
    #[inline(always)]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        (**self).emit(fields)
    }

    #[inline]
    fn as_key(&self) -> Option<Key<'_>> {
        (**self).as_key()
    }
}

impl<T: Emit> Emit for Option<T> {
    #[inline]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        match self {
            Some(value) => value.emit(fields),
            None => Text::new(ABSENT).emit(fields),
        }
    }
}

impl<const N: usize> Emit for [u8; N] {
    #[inline]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        self[..].emit(fields)
    }
}

/// Implements [`Emit`] for types whose writing cannot fail.
macro_rules! emit {
    ($($type:ty),+ => |$value:ident, $bytes:ident| $write:expr) => {$(
        impl Emit for $type {
            #[inline(always)]
            fn emit(&self, fields: &mut Fields) -> Result<()> {
                let ($value, $bytes) = (self, &mut fields.bytes);
                $write;
                Ok(())
            }
        }
    )+};
}

emit!([u8], Vec<u8> => |value, bytes| escape(Text::new(value), bytes));
emit!(str, String, Box<str>, Rc<str>, Cow<'_, str> => |value, bytes| escape(Text::new(value.as_bytes()), bytes));
emit!(char, bool, fmt::Arguments<'_> => |value, bytes| escape(Text::new(value.to_string().as_bytes()), bytes));
emit!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize => |value, bytes| {
    // Most counts are one digit, which needs no call to copy.
    if (0..10).contains(value) {
        bytes.push(b'0' + value.to_le_bytes()[0]);
    } else {
        bytes.extend_from_slice(itoa::Buffer::new().format(*value).as_bytes());
    }
});
emit!(f32, f64 => |value, bytes| match zmij::Buffer::new().format(*value) {
    text if text.contains('e') => bytes.extend(value.to_string().bytes()),
    text => bytes.extend_from_slice(text.trim_suffix(".0").as_bytes()),
});

macro_rules! emit_tuple {
    ($($type:ident $index:tt),+) => {
        impl<A: Emit, $($type: Emit),+> Emit for (A, $($type),+) {
            #[inline(always)]
            fn emit(&self, fields: &mut Fields) -> Result<()> {
                self.0.emit(fields)?;
                $(fields.tab(); self.$index.emit(fields)?;)+
                Ok(())
            }
        }
    };
}

emit_tuple!(B 1);
emit_tuple!(B 1, C 2);
emit_tuple!(B 1, C 2, D 3);
emit_tuple!(B 1, C 2, D 3, E 4);
emit_tuple!(B 1, C 2, D 3, E 4, F 5);

/// The items of an iterator as tab-separated fields.
///
/// ```
/// # fn example(out: &mut tabmill::Output) -> tabmill::Result<()> {
/// out.pair("squares", tabmill::Joined((1..=3).map(|n| n * n)))
/// # }
/// ```
pub struct Joined<I>(pub I);

impl<I: IntoIterator<Item: Emit> + Clone> Emit for Joined<I> {
    #[inline(always)]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        fields.join(self.0.clone())
    }
}
