//! Where the job cuts keys from values, and the settings under which it would cut them wrongly.

use std::fmt::Display;

use bstr::{BStr, ByteSlice};

use super::JobContext;
use crate::streaming::KeyCut;
use crate::streaming::property::{self, MAP, PipeProperties, REDUCE, Side};
use crate::{Emit, Error, Key, Result, Text, simd};

/// Set for a program in a script, it says that another program reads its output, and not Hadoop.
const PIPED: &str = "TABMILL_PIPED";

impl JobContext {
    /// Fails unless `pipe` carries lines of text: with keys and values, or if `whole_lines` will
    /// do, also as `keyonlytext`.
    fn require_text(&self, pipe: &PipeProperties, whole_lines: bool) -> Result<()> {
        let framing = self.setting(pipe.framing).unwrap_or_default().to_lowercase();
        let is_shuffle = [MAP.output.framing, REDUCE.input.framing].contains(&pipe.framing);
        if is_shuffle && self.is_packed {
            return Ok(());
        }
        if framing.ends_with("bytes") || framing == "keyonlytext" && !whole_lines {
            let may_be_packed = is_shuffle && framing == "rawbytes";
            let or_pack = if may_be_packed { ", or give --packed to both tasks" } else { "" };
            return Err(Error::fatal(format!(
                "this task cannot work with {framing} framing here; add -D {}=text{or_pack}",
                pipe.framing
            )));
        }
        Ok(())
    }

    /// Fails if the task's stdin is not simply the input's lines or the shuffle's records.
    pub(crate) fn require_plain_input(&self) -> Result<()> {
        if !self.on_map_side()
            || self.is_command_of(property::COMBINER) && !self.is_command_of(property::MAPPER)
        {
            return self.require_text(&REDUCE.input, true);
        }
        self.require_text(&MAP.input, false)?;
        let format = self.setting(property::INPUT_FORMAT).unwrap_or_default();
        let format = format.rsplit('.').next().unwrap_or_default();
        let ignores_key =
            self.setting(property::IGNORE_KEY).map(|value| value.eq_ignore_ascii_case("true"));
        let prefixes_offsets = match format {
            "TextInputFormat" => ignores_key == Some(false),
            "NLineInputFormat" | "CombineTextInputFormat" => ignores_key != Some(true),
            _ => false,
        };
        if prefixes_offsets && self.in_streaming() {
            return Err(Error::fatal(format!(
                "{format} puts a byte offset before every line; add -D {}=true",
                property::IGNORE_KEY
            )));
        }
        Ok(())
    }

    /// How a reducer finds its keys. `asked` is its `--key-fields`.
    pub(crate) fn input_cut(&self, asked: Option<usize>) -> Result<KeyCut> {
        self.require_text(&REDUCE.input, self.sorts_lines())?;
        let shuffle = KeyCut::of_output(&MAP, &self.settings)?;
        let separator = self.settings.separator(REDUCE.input.separator).into_bytes();
        // Under another separator than the shuffle's, the key's own fields do not show.
        let shuffled_fields = if separator == shuffle.separator { shuffle.fields } else { 1 };
        let fields = asked.unwrap_or(shuffled_fields);
        if self.added_separator().is_some() {
            let partitions_by_fields = self
                .setting(property::PARTITIONER)
                .is_some_and(|class| !class.ends_with(".HashPartitioner") && !self.sorts_lines());
            let scattered =
                fields < shuffled_fields && self.reducers()? > 1 && !partitions_by_fields;
            if fields > shuffled_fields || scattered {
                let remedy = match self.sorts_lines() {
                    true => format!("use --group-by {fields}"),
                    false => format!("add -D {}={fields}", MAP.key_fields),
                };
                return Err(Error::fatal(format!(
                    "--key-fields is {fields}, but the job shuffles by {shuffled_fields}; {remedy}"
                )));
            }
        }
        Ok(KeyCut { separator, fields })
    }

    /// Whether the job has a `--sort-by`. Its shuffle then cuts no line at its key.
    fn sorts_lines(&self) -> bool {
        self.setting(property::SORTS_LINES).is_some()
    }

    /// Whether a script started this program. Only its author knows who reads the output then.
    fn is_in_script(&self) -> bool {
        let stages = [property::MAPPER, property::COMBINER, property::REDUCER];
        !self.embedded
            && stages.iter().any(|stage| self.setting(stage).is_some())
            && !stages.iter().any(|stage| self.is_command_of(stage))
    }
}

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
        let cut = KeyCut::of_output(side, &job.settings)?;
        let reducer_separator = Some(job.settings.separator(REDUCE.input.separator).into_bytes())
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
                let checked =
                    self.check(shuffle, crate::output::padded(record).slice(start..end), key_len);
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
