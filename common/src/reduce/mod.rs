//! Grouping a reducer's input by key.

mod seen_keys;
mod sorted;
mod sortedness;
mod sum;
mod top;
mod values;

use std::num::NonZeroUsize;

use seen_keys::SeenKeys;
pub use top::Top;
pub use values::Values;
use values::{GroupPrefix, Position, ValueSource};

use crate::input::LineReader;
use crate::output::Framing;
use crate::size::DEFAULT_MEMORY;
use crate::{Input, Key, Output, Result, Text};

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
    #[cfg_attr(feature = "options", arg(long, value_name = "SIZE", default_value = "64M", value_parser = crate::size::parse_size))]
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
        mut self,
        options: &GroupOptions,
        out: &mut Output<'_>,
        mut each: impl FnMut(Key<'_>, &mut Values<'_, '_>, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        let cut = out.job().input_cut(options.key_fields.map(NonZeroUsize::get))?;
        let memory = out.budget().allow(options.memory);
        let has_shuffled_keys = cut == out.job().input_cut(None)?;
        if let Some(mut inbox) = self.inbox.take_if(|_| has_shuffled_keys) {
            let mut storage = Vec::new();
            while let Some((key, _)) = inbox.pair() {
                storage.clear();
                key.append_to(&mut storage);
                self.stored_bytes.update(|bytes| bytes + key.len() as u64 + 1);
                let key = Key(crate::text::padded(&mut storage));
                let origin = ValueSource::Records(&mut inbox, Position::AtFirst);
                let mut values = Values { origin, key, memory };
                each(key, &mut values, out)?;
                while values.next()?.is_some() {}
            }
            return Ok(());
        }
        let is_combiner = out.job().is_combiner();
        if is_combiner {
            out.framing = Framing::of_combiner(out.job())?;
        }
        let mut seen = (!options.trust_order).then(|| SeenKeys::new(memory));
        let Some(mut lines) = LineReader::new(self)? else { return Ok(()) };
        let mut prefix = Vec::new();
        while let Some(line) = lines.peek()? {
            let group = GroupPrefix::new(&cut, lines.block(), line.clone(), &mut prefix);
            let mut memory = memory;
            if let Some(seen) = &mut seen {
                // Reading the group's fresh copy would wait for the copying.
                let key = Text::within(lines.block(), line.start..line.start + group.key().len());
                seen.insert(key).map_err(|error| error.at(lines.place(&line)))?;
                memory = memory.saturating_sub(seen.bytes());
            }
            if is_combiner {
                out.framing.pin(&group.key());
            }
            let key = Key(group.key());
            let mut values = Values { origin: ValueSource::Lines(&mut lines, &group), key, memory };
            let reduced = each(key, &mut values, out);
            while reduced.is_ok() && values.next()?.is_some() {}
            reduced.map_err(|error| lines.locate(error))?;
        }
        Ok(())
    }
}
