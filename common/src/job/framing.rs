//! Where the job cuts keys from values, and the settings under which it would cut them wrongly.

use bstr::{BStr, ByteSlice};

use super::Job;
use crate::{Error, Result, Text, split};

impl Job {
    /// The field separator of `pipe`, such as `map.output`.
    pub(super) fn separator(&self, pipe: &str) -> String {
        self.setting(&format!("stream.{pipe}.field.separator")).unwrap_or("\t".into())
    }

    /// How Hadoop cuts the output of `stage`, `map` or `reduce`.
    fn output_cut(&self, stage: &str) -> Result<KeyCut> {
        let fields = self.parsed_setting(&format!("stream.num.{stage}.output.key.fields"))?;
        Ok(KeyCut {
            separator: self.separator(&format!("{stage}.output")).into(),
            fields: fields.unwrap_or(1),
        })
    }

    /// Fails unless `pipe` carries lines of text: with keys and values, or if `whole_lines` will
    /// do, also as `keyonlytext`.
    fn require_text(&self, pipe: &str, whole_lines: bool) -> Result<()> {
        let framing = self.setting(&format!("stream.{pipe}")).unwrap_or_default().to_lowercase();
        if framing.ends_with("bytes") || framing == "keyonlytext" && !whole_lines {
            return Err(Error::fatal(format!(
                "this task cannot work with {framing} framing here; add -D stream.{pipe}=text"
            )));
        }
        Ok(())
    }

    /// Fails if the task's stdin is not simply the input's lines or the shuffle's records.
    pub(crate) fn require_plain_input(&self) -> Result<()> {
        if !self.on_map_side() || self.is_command_of("combine") && !self.is_command_of("map") {
            return self.require_text("reduce.input", true);
        }
        self.require_text("map.input", false)?;
        let format = self.setting("mapred.input.format.class").unwrap_or_default();
        let format = format.rsplit('.').next().unwrap_or_default();
        let ignores_key = self
            .setting("stream.map.input.ignoreKey")
            .map(|value| value.eq_ignore_ascii_case("true"));
        let prefixes_offsets = match format {
            "TextInputFormat" => ignores_key == Some(false),
            "NLineInputFormat" | "CombineTextInputFormat" => ignores_key != Some(true),
            _ => false,
        };
        if prefixes_offsets && self.in_streaming() {
            return Err(Error::fatal(format!(
                "{format} puts a byte offset before every line; add -D stream.map.input.ignoreKey=true"
            )));
        }
        Ok(())
    }
}

/// A key ends at separator number `fields`.
#[derive(Clone)]
pub(crate) struct KeyCut {
    pub separator: Vec<u8>,
    pub fields: usize,
}

impl KeyCut {
    /// How a reducer finds its keys. `asked` is its `--key-fields`.
    pub fn of_reducer_input(job: &Job, asked: Option<usize>) -> Result<Self> {
        job.require_text("reduce.input", false)?;
        let shuffle = job.output_cut("map")?;
        let separator = job.separator("reduce.input").into_bytes();
        // Under another separator than the shuffle's, the key's own fields do not show.
        let shuffled_fields = if separator == shuffle.separator { shuffle.fields } else { 1 };
        let fields = asked.unwrap_or(shuffled_fields);
        if job.added_separator().is_some() {
            let partitions_by_fields = job
                .setting("mapred.partitioner.class")
                .is_some_and(|class| !class.ends_with("HashPartitioner"));
            let scattered =
                fields < shuffled_fields && job.reducers()? > 1 && !partitions_by_fields;
            if fields > shuffled_fields || scattered {
                return Err(Error::fatal(format!(
                    "--key-fields is {fields}, but the job shuffles by {shuffled_fields}; add -D stream.num.map.output.key.fields={fields}"
                )));
            }
        }
        Ok(Self { separator, fields })
    }

    #[inline(always)]
    pub fn key_end(&self, line: Text<'_>) -> Option<usize> {
        split::key_end(line, &self.separator, self.fields)
    }
}

/// How a task ends its keys, and what must hold of them.
pub(crate) struct Framing {
    cut: KeyCut,
    /// Set where the output goes on to a reducer.
    shuffle: Option<Box<Shuffle>>,
}

struct Shuffle {
    /// The stage whose settings cut the output.
    stage: &'static str,
    /// What the reducer cuts at, if that is not what ends the key here.
    reducer_separator: Option<Vec<u8>>,
    /// The only key that a combiner may write now.
    group: Option<Vec<u8>>,
}

impl Framing {
    pub fn of_output(job: &Job) -> Result<Self> {
        let stage = if job.on_map_side() { "map" } else { "reduce" };
        let shuffled = job.in_streaming() && job.on_map_side() && job.reducers()? > 0;
        Self::new(job, stage, shuffled)
    }

    /// A combiner's output is cut by the reducer's settings, on either side.
    pub fn of_combiner(job: &Job) -> Result<Self> {
        job.require_text("reduce.output", false)?;
        Self::new(job, "reduce", true)
    }

    fn new(job: &Job, stage: &'static str, shuffled: bool) -> Result<Self> {
        job.require_text(&format!("{stage}.output"), true)?;
        let cut = job.output_cut(stage)?;
        let reducer_separator = Some(job.separator("reduce.input").into_bytes())
            .filter(|other| *other != cut.separator);
        Ok(Self {
            cut,
            shuffle: shuffled.then(|| Box::new(Shuffle { stage, reducer_separator, group: None })),
        })
    }

    /// Holds a combiner to the key of the group at hand.
    pub fn pin(&mut self, key: &[u8]) {
        if let Some(shuffle) = &mut self.shuffle {
            key.clone_into(shuffle.group.get_or_insert_default());
        }
    }

    /// Ends the key that starts at `start` in `record`.
    #[inline(always)]
    pub fn end_key(&self, record: &mut Vec<u8>, start: usize) -> Result<()> {
        let key_len = record.len() - start;
        match *self.cut.separator {
            [byte] => record.push(byte),
            ref separator => record.extend_from_slice(separator),
        }
        match &self.shuffle {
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

    #[inline(never)]
    fn check(&self, shuffle: &Shuffle, key_and_separator: Text<'_>, key_len: usize) -> Result<()> {
        let key = Text::new(&key_and_separator[..key_len]);
        let (stage, separator) = (shuffle.stage, BStr::new(&self.cut.separator));
        let cause = if self.cut.key_end(key_and_separator) != Some(key_len) {
            let (set, needed) = (self.cut.fields, key.find_iter(separator).count() + 1);
            let remedy = match separator == "\t" {
                true => format!("add -D stream.num.{stage}.output.key.fields={needed}"),
                false => {
                    format!("choose a -D stream.{stage}.output.field.separator that no key holds")
                }
            };
            format!(
                "the key {key:?} has {needed} field(s) but the job cuts keys at {separator:?} number {set}; {remedy}"
            )
        } else if let Some(other) =
            shuffle.reducer_separator.as_ref().filter(|other| key.contains_str(other))
        {
            let other = BStr::new(other);
            format!(
                "the reducer would cut the key {key:?} at {other:?}; add -D stream.reduce.input.field.separator={separator:?}"
            )
        } else if let Some(group) = shuffle.group.as_ref().filter(|group| key != **group) {
            let group = Text::new(group);
            format!(
                "a combiner turned the key {group:?} into {key:?}, which breaks the shuffle's order; change keys only in the reducer"
            )
        } else {
            return Ok(());
        };
        Err(Error::fatal(cause))
    }
}
