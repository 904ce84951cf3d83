//! Whether a task is to exchange packed blocks, and the jobs in which that would go wrong.

use super::JobContext;
use crate::streaming::property::{self, MAP, REDUCE};
use crate::{Error, Result};

/// The option by which a ready-made task is asked to.
pub const PACKED_OPTION: &str = "packed";

impl JobContext {
    /// Whether the launcher has asked. A program that the task starts sees the same settings.
    pub(crate) fn is_told_to_pack(&self) -> bool {
        self.setting(property::PACKED).is_some_and(|value| value == "true")
            && [property::MAPPER, property::REDUCER].iter().any(|stage| self.is_command_of(stage))
    }

    /// Fails unless blocks would get from the mappers to the right reducers, in order.
    pub(crate) fn require_packable(&self) -> Result<()> {
        let is_told = self.is_told_to_pack();
        let way_out = match is_told {
            true => format!("add -D {}=false", property::PACKED),
            false => format!("leave out --{PACKED_OPTION}"),
        };
        let refuse =
            |need: &str| Err(Error::usage(format!("packed blocks need {need}; or else {way_out}")));
        if !self.in_streaming() {
            return refuse("a job of Hadoop Streaming");
        }
        if self.reducers()? == 0 {
            return refuse("a reducer, so mapreduce.job.reduces must not be 0, or final at 0");
        }
        let [map, reduce] = [MAP.output.framing, REDUCE.input.framing];
        let is_binary =
            |name| self.setting(name).is_some_and(|it| it.eq_ignore_ascii_case("rawbytes"));
        if !is_binary(map) || !is_binary(reduce) {
            return refuse(&format!("-D {map}=rawbytes -D {reduce}=rawbytes"));
        }
        if let Some(name) =
            property::AGAINST_PACKING.iter().find(|name| self.setting(name).is_some())
        {
            return refuse(&format!("Hadoop's plain shuffle, but the job sets {name}"));
        }
        let option = format!("--{PACKED_OPTION}");
        let has_option =
            |stage| self.setting(stage).is_some_and(|command| command.contains(&option));
        if !is_told && ![property::MAPPER, property::REDUCER].into_iter().all(has_option) {
            return refuse(&format!("{option} in both -mapper and -reducer"));
        }
        Ok(())
    }
}
