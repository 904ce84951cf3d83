//! What the job's settings make of a task's stdin and stdout, and which of them it must refuse.

use super::JobContext;
use crate::streaming::KeyCut;
use crate::streaming::property::{self, MAP, PipeProperties, REDUCE};
use crate::{Error, Result};

impl JobContext {
    /// Fails unless `pipe` carries lines of text: with keys and values, or if `whole_lines` will
    /// do, also as `keyonlytext`.
    pub(crate) fn require_text(&self, pipe: &PipeProperties, whole_lines: bool) -> Result<()> {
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
    pub(crate) fn sorts_lines(&self) -> bool {
        self.setting(property::SORTS_LINES).is_some()
    }

    /// Whether a script started this program. Only its author knows who reads the output then.
    pub(crate) fn is_in_script(&self) -> bool {
        let stages = [property::MAPPER, property::COMBINER, property::REDUCER];
        !self.embedded
            && stages.iter().any(|stage| self.setting(stage).is_some())
            && !stages.iter().any(|stage| self.is_command_of(stage))
    }
}
