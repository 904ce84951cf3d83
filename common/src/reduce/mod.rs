//! Grouping a reducer's input by key.

mod order;
mod sortedness;
mod sum;
mod top;
mod values;

use std::num::NonZeroUsize;

use order::SeenKeys;
pub use top::Top;
use values::Group;
pub use values::Values;

use crate::input::LineReader;
use crate::job::Framing;
use crate::{DEFAULT_MEMORY, Input, Key, Output, Result};

/// The options of every reducer that groups by key.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "options", derive(clap::Args))]
pub struct GroupOptions {
    /// How many fields make the key. The default is the job's setting, or 1
    #[cfg_attr(feature = "options", arg(long, value_name = "N"))]
    pub key_fields: Option<NonZeroUsize>,

    /// Do not check that each key's lines are together
    #[cfg_attr(feature = "options", arg(long))]
    pub trust_order: bool,

    /// The memory for that check and for one key's values
    #[cfg_attr(feature = "options", arg(long, value_name = "SIZE", default_value = "64M", value_parser = crate::parse_size))]
    pub memory: usize,
}

impl Default for GroupOptions {
    fn default() -> Self {
        Self { key_fields: None, trust_order: false, memory: DEFAULT_MEMORY }
    }
}

impl Input<'_> {
    /// Hands `each` every key with its values. The keys may come in any order, but one that comes
    /// back after its group has ended is an error.
    #[inline]
    pub fn groups(
        self,
        options: &GroupOptions,
        out: &mut Output<'_>,
        mut each: impl FnMut(Key<'_>, &mut Values<'_, '_>, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        let cut = out.job().input_cut(options.key_fields.map(NonZeroUsize::get))?;
        let is_combiner = out.job().is_combiner();
        if is_combiner {
            out.framing = Framing::of_combiner(out.job())?;
        }
        let mut seen = (!options.trust_order).then(|| SeenKeys::new(options.memory));
        let Some(mut lines) = LineReader::new(self)? else { return Ok(()) };
        let mut stem = Vec::new();
        while let Some(line) = lines.peek()? {
            let group = Group::new(&cut, lines.block(), line.clone(), &mut stem);
            let mut memory = options.memory;
            if let Some(seen) = &mut seen {
                seen.insert(group.key()).map_err(|error| error.at(lines.place(&line)))?;
                memory = memory.saturating_sub(seen.bytes());
            }
            if is_combiner {
                out.framing.pin(&group.key());
            }
            let mut values = Values { lines: &mut lines, group: &group, memory };
            each(Key(group.key()), &mut values, out).map_err(|error| values.lines.locate(error))?;
            while values.next()?.is_some() {}
        }
        Ok(())
    }
}
