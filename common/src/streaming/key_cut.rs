//! Where a line's key ends.

use std::num::NonZeroUsize;

use super::Settings;
use super::property::Side;
use crate::{Error, Result, Text, split};

/// A key ends at separator number `fields`. By default that is the first TAB.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyCut {
    /// What stands between fields.
    pub separator: Vec<u8>,
    /// How many fields make the key.
    pub fields: usize,
}

impl KeyCut {
    /// How Hadoop cuts what the programs of `side` write.
    pub fn of_output(side: &Side, settings: &Settings) -> Result<Self> {
        let name = side.key_fields;
        let parse = |value: String| {
            value.trim().parse().map(NonZeroUsize::get).map_err(|_| {
                Error::usage(format!("-D {name} needs a whole number from 1 up, not {value:?}"))
            })
        };
        Ok(Self {
            separator: settings.separator(side.output.separator).into(),
            fields: settings.get(name).map_or(Ok(1), parse)?,
        })
    }

    /// The length of the line's key, unless the whole line is one.
    #[inline(always)]
    pub fn key_end(&self, line: Text<'_>) -> Option<usize> {
        split::key_end(line, &self.separator, self.fields)
    }
}

impl Default for KeyCut {
    fn default() -> Self {
        Self { separator: "\t".into(), fields: 1 }
    }
}
