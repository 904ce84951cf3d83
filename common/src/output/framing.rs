//! Ends each key that a task writes, and refuses one that the job would cut elsewhere.

use std::fmt::Display;

use bstr::{BStr, ByteSlice};

use super::Emit;
use crate::streaming::KeyCut;
use crate::streaming::property::{MAP, REDUCE, Side};
use crate::text::padded;
use crate::{Error, JobContext, Key, Result, Text, simd};

/// Set for a program in a script, it says that another program reads its output, and not Hadoop.
const PIPED: &str = "TABMILL_PIPED";

/// How a task ends its keys, and what must hold of them.
#[derive(Default)]
pub(crate) struct Framing {
    cut: KeyCut,
    /// Set where the output goes on to a reducer.
    shuffle: Option<Box<ShuffleRules>>,
}

struct ShuffleRules {
    /// The side whose settings cut the output.
    side: &'static Side,
    /// What the reducer cuts at, if that is not what ends the key here.
    reducer_separator: Option<Vec<u8>>,
    /// The only key that a combiner may write now.
    group: Option<Vec<u8>>,
    in_script: bool,
}

impl Framing {
    pub fn of_output(job: &JobContext) -> Result<Self> {
        let side = if job.on_map_side() { &MAP } else { &REDUCE };
        let shuffled = job.in_streaming() && job.on_map_side() && job.reducers()? > 0;
        Self::new(job, side, shuffled && !job.sorts_lines(), true)
    }

    /// A combiner's output is cut by the reducer's settings, on either side.
    pub fn of_combiner(job: &JobContext) -> Result<Self> {
        Self::new(job, &REDUCE, true, false)
    }

    fn new(
        job: &JobContext,
        side: &'static Side,
        shuffled: bool,
        whole_lines: bool,
    ) -> Result<Self> {
        let in_script = job.is_in_script();
        if in_script && job.setting(PIPED).is_some_and(|value| value == "1") {
            return Ok(Self::default());
        }
        job.require_text(&side.output, whole_lines).map_err(|cause| refusal(cause, in_script))?;
        let cut = KeyCut::of_output(side, job.settings())?;
        let reducer_separator = Some(job.settings().separator(REDUCE.input.separator).into_bytes())
            .filter(|other| *other != cut.separator);
        let shuffle = ShuffleRules { side, reducer_separator, group: None, in_script };
        Ok(Self { cut, shuffle: shuffled.then(|| Box::new(shuffle)) })
    }

    /// Holds a combiner to the key of the group at hand.
    pub fn pin(&mut self, key: &[u8]) {
        if let Some(shuffle) = &mut self.shuffle {
            key.clone_into(shuffle.group.get_or_insert_default());
        }
    }

    /// Ends the key that starts at `start` in `record`, and was written by `key`.
    #[inline(always)]
    pub fn end_key(&self, record: &mut Vec<u8>, start: usize, key: impl Emit) -> Result<()> {
        let key_len = record.len() - start;
        match *self.cut.separator {
            [byte] => record.push(byte),
            ref separator => record.extend_from_slice(separator),
        }
        match &self.shuffle {
            Some(shuffle)
                if key.as_key().is_some_and(|key| self.is_plainly_whole(shuffle, key)) =>
            {
                Ok(())
            }
            Some(shuffle) => {
                let end = record.len();
                let checked = self.check(shuffle, padded(record).slice(start..end), key_len);
                record.truncate(end);
                checked
            }
            None => Ok(()),
        }
    }

    /// The usual outcome of [`check`](Self::check), found without waiting for the key's copy.
    #[inline]
    fn is_plainly_whole(&self, shuffle: &ShuffleRules, key: Key<'_>) -> bool {
        let (&[byte], None, None) =
            (&*self.cut.separator, &shuffle.reducer_separator, &shuffle.group)
        else {
            return false;
        };
        let mut separators = match key.len() {
            len @ ..=16 => simd::any_of(key.peek::<16>(), [byte]) & !(!0 << len),
            len @ ..64 => simd::any_of(key.peek::<64>(), [byte]) & !(!0 << len),
            _ => return false,
        };
        let mut fields = 1;
        while separators != 0 {
            (separators, fields) = (separators & (separators - 1), fields + 1);
        }
        fields == self.cut.fields
    }

    #[inline(never)]
    fn check(
        &self,
        shuffle: &ShuffleRules,
        key_and_separator: Text<'_>,
        key_len: usize,
    ) -> Result<()> {
        let key = Text::new(&key_and_separator[..key_len]);
        let (side, separator) = (shuffle.side, BStr::new(&self.cut.separator));
        let cause = if self.cut.key_end(key_and_separator) != Some(key_len) {
            let (set, needed) = (self.cut.fields, key.find_iter(separator).count() + 1);
            let remedy = match separator == "\t" {
                true => format!("add -D {}={needed}", side.key_fields),
                false => {
                    format!("choose a -D {} that no key holds", side.output.separator)
                }
            };
            format!(
                "the key {key:?} has {needed} field(s) but the job cuts keys at {separator:?} number {set}; {remedy}"
            )
        } else if let Some(other) =
            shuffle.reducer_separator.as_ref().filter(|other| key.contains_str(other))
        {
            let other = BStr::new(other);
            let property = REDUCE.input.separator;
            let remedy = match separator == "\t" {
                true => format!("leave out -D {property}"),
                false => format!("give -D {property} the value of {}", side.output.separator),
            };
            format!("the reducer would cut the key {key:?} at {other:?}; {remedy}")
        } else if let Some(group) = shuffle.group.as_ref().filter(|group| key != **group) {
            let group = Text::new(group);
            format!(
                "a combiner turned the key {group:?} into {key:?}, which breaks the shuffle's order; change keys only in the reducer"
            )
        } else {
            return Ok(());
        };
        Err(refusal(cause, shuffle.in_script))
    }
}

/// Refuses output that Hadoop would misread.
fn refusal(cause: impl Display, in_script: bool) -> Error {
    match in_script {
        true => Error::fatal(format!(
            "{cause}. If the script pipes these lines to another program, put {PIPED}=1 before this one's name"
        )),
        false => Error::fatal(cause),
    }
}
