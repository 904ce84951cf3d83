//! Typed JSON through serde.

mod finite;

use bstr::ByteSlice;
use finite::Finite;
use serde_core::de::DeserializeOwned;
use serde_core::{Deserialize, Serialize};

use crate::{Emit, Error, Fields, Output, Result, Task, Text, Values};

/// Writes any [`Serialize`] value as compact JSON: as a key, as a value or as a whole line.
///
/// JSON has escapes of its own, so none are added, and [`Text::json`] reads back just what was
/// written. NaN and the infinities have no JSON form, and are an error; to find them, a value
/// that holds a `null` is serialized twice.
///
/// Keys are grouped by their bytes, so make them of structs, tuples or a `BTreeMap`. A `HashMap`
/// writes its entries in no fixed order.
///
/// ```
/// use tabmill::testing::TestJob;
/// use tabmill::{Json, json_mapper, reducer};
///
/// let job = TestJob::new()
///     .mapper(json_mapper(|(team, pay): (String, u32), out| out.pair(Json(team), Json(pay))))
///     .reducer(reducer(|team, pays, out| {
///         let pays = pays.json().collect::<tabmill::Result<Vec<u32>>>()?;
///         out.line(Json((team.json::<String>()?, pays.iter().max())))
///     }));
/// assert_eq!(job.run([r#"["R\tD", 5]"#, r#"["R\tD", 7]"#])?.lines, [r#"["R\tD",7]"#]);
/// # Ok::<(), tabmill::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Json<T>(pub T);

impl<T: Serialize> Emit for Json<T> {
    #[inline]
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        let start = fields.bytes.len();
        let failed = |cause| Error::new(format!("cannot write {} as JSON: {cause}", name::<T>()));
        serde_json::to_writer(&mut fields.bytes, &self.0).map_err(failed)?;
        if fields.bytes[start..].contains_str("null") {
            self.0.serialize(Finite).map_err(failed)?;
        }
        // Only a `RawValue` can hold these, and only as blanks between tokens.
        for byte in &mut fields.bytes[start..] {
            *byte = if matches!(byte, b'\t' | b'\r' | b'\n') { b' ' } else { *byte };
        }
        Ok(())
    }
}

impl<'a> Text<'a> {
    /// Reads the text as one JSON value. For a string that borrows where it can, use a `Cow<str>`
    /// with `#[serde(borrow)]`: a `&str` fails on any escape.
    #[inline]
    pub fn json<T: Deserialize<'a>>(self) -> Result<T> {
        serde_json::from_str(self.to_str()?).map_err(|cause| {
            // The input's own line number is added later.
            let cause = cause.to_string().replace(" at line 1 column ", " at column ");
            Error::new(format!("cannot read {self:?} as JSON for {}: {cause}", name::<T>()))
        })
    }
}

impl Values<'_, '_> {
    /// An iterator of the values, read as JSON.
    #[inline]
    pub fn json<T: DeserializeOwned>(&mut self) -> impl Iterator<Item = Result<T>> {
        self.map(|value| value.json())
    }
}

/// A task that reads every line as JSON, and calls `each` on it. Blank lines are skipped.
pub fn json_mapper<T: DeserializeOwned>(
    mut each: impl FnMut(T, &mut Output<'_>) -> Result<()> + Clone,
) -> impl Task + Clone {
    crate::mapper(
        move |line, out| {
            if line.trim_ascii().is_empty() { Ok(()) } else { each(line.json()?, out) }
        },
    )
}

fn name<T>() -> &'static str {
    std::any::type_name::<T>()
}
