//! Grouping by several fields and secondary sort, as the settings that Hadoop needs for them.

use tabmill::engine::streaming::SortBy;
use tabmill::engine::streaming::property::{self, MAP, REDUCE};

use crate::{Error, Job, Result, Runnable};

impl Job {
    /// Has the first `fields` of the mapper's lines choose the reducer and the group. With an
    /// `order`, each group's lines reach the reducer in that order, and exactly as they were written.
    ///
    /// Call it last: it fails if the job's tasks or settings stand in its way.
    pub fn group_by(mut self, fields: usize, order: Option<&SortBy>) -> Result<Self> {
        if self.reducer_count()? == 0 {
            return Err(refusal("a map-only job has no groups; give it a reducer"));
        }
        self.require(MAP.key_fields, &fields.to_string())?;
        match order {
            Some(order) => self.sort_lines(fields, order)?,
            // Hadoop cuts a combiner's output by the reducer's setting.
            None if self.combiner.is_some() => {
                self.require(REDUCE.key_fields, &fields.to_string())?
            }
            None => {}
        }
        Ok(self)
    }

    /// Makes each whole line a key. The shuffle can then sort by any field, and adds no tab.
    fn sort_lines(&mut self, group_by: usize, order: &SortBy) -> Result<()> {
        order.require_after(group_by)?;
        let aggregates =
            matches!(&self.reducer, Some(Runnable::Command(name)) if name == "aggregate");
        if self.combiner.is_some() || aggregates {
            return Err(refusal(
                "Hadoop does not sort a combiner's output again; leave out -combiner or -reducer aggregate",
            ));
        }
        let partitioner = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";
        if self.partitioner.get_or_insert(partitioner.into()) != partitioner {
            return Err(refusal("--sort-by chooses the partitioner; leave out -partitioner"));
        }
        let separators =
            [MAP.output.separator, REDUCE.input.separator, property::KEY_FIELD_SEPARATOR];
        let is_changed = |name: &&&str| self.setting(name).is_some_and(|given| given != "\t");
        if let Some(name) = separators.iter().find(is_changed) {
            return Err(refusal(&format!(
                "the mapper must put tabs between fields; leave out -D {name}"
            )));
        }
        let settings = [
            (property::SORTS_LINES, "true"),
            (MAP.output.framing, property::WHOLE_LINES),
            (REDUCE.input.framing, property::WHOLE_LINES),
            (property::PARTITION_FIELDS, &group_by.to_string()),
            (property::COMPARATOR, "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"),
            (property::COMPARATOR_OPTIONS, &order.comparator_options(group_by)),
        ];
        settings.iter().try_for_each(|(name, value)| self.require(name, value))
    }

    fn require(&mut self, name: &str, value: &str) -> Result<()> {
        if self.setting(name).is_some_and(|given| given != value) {
            return Err(refusal(&format!("they set {name} to {value:?}; leave out that -D")));
        }
        self.settings.insert(name.into(), value.into());
        Ok(())
    }
}

fn refusal(cause: &str) -> Error {
    Error::Usage(format!("cannot use --group-by or --sort-by here: {cause}"))
}
