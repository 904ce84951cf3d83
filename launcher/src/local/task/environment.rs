//! What Hadoop tells a task about itself and its job.

use std::path::Path;

use tabmill::engine::streaming::Settings;

use super::Attempt;
use crate::Result;
use crate::local::input::file_uri;
use crate::local::properties::{self as property, Properties};
use crate::local::worker::Worker;

impl Attempt<'_> {
    /// The job's properties and this task's.
    pub fn properties(&self) -> Properties {
        let plan = self.execution.plan;
        let mut properties = plan.properties.clone();
        properties.set(property::INPUT_FORMAT, plan.format.class());
        if let Some(class) = &plan.job.partitioner {
            properties.set(property::PARTITIONER, class);
        }
        if plan.combiner.is_some() {
            properties.set(property::COMBINER_CLASS, "org.apache.hadoop.streaming.PipeCombiner");
        }
        for side in [property::MAP, property::REDUCE] {
            for (pipe, role, class) in
                [(side.input, "writer", "InputWriter"), (side.output, "reader", "OutputReader")]
            {
                let framing = plan.properties.get(pipe.framing);
                let key_only =
                    framing.is_some_and(|name| name.eq_ignore_ascii_case(property::WHOLE_LINES));
                let kind = if key_only { "KeyOnlyText" } else { "Text" };
                let class = format!("org.apache.hadoop.streaming.io.{kind}{class}");
                properties.set(&format!("{}.{role}.class", pipe.framing), class);
            }
        }

        let is_map = self.stage.role != "reducer";
        let job = format!("local{}_0001", std::process::id());
        let task = format!("{job}_{}_{:06}", if is_map { 'm' } else { 'r' }, self.number);
        properties.set(property::JOB_ID, format!("job_{job}"));
        properties.set(property::TASK_ID, format!("task_{task}"));
        properties.set(property::ATTEMPT_ID, format!("attempt_{task}_0"));
        properties.set(property::IS_MAP, is_map);
        properties.set(property::PARTITION, self.number);
        properties.set(property::WORKING_FOLDER, file_uri(Path::new(".")));
        if let Some(split) = self.split {
            properties.set(property::INPUT_FILE, split.file.uri());
            properties.set(property::INPUT_START, split.range.start);
            properties.set(property::INPUT_LENGTH, split.size());
        }
        if let Some(staging) = self.execution.staging {
            properties.set(property::TASK_OUTPUT, file_uri(&staging.path()));
            properties.set(property::OUTPUT_FOLDER, file_uri(staging.target));
        }
        properties
    }

    /// A program's environment variables, besides those that it inherits. Later ones win.
    pub fn variables(&self) -> Result<Vec<(String, String)>> {
        let plan = self.execution.plan;
        let mut properties = self.properties();
        properties.set(property::FRAMEWORK, "local");
        properties.set_default("mapreduce.map.memory.mb", "-1");
        properties.set_default("mapreduce.reduce.memory.mb", "-1");
        let stages = [
            (property::MAPPER, Some(&plan.mapper)),
            (property::COMBINER, plan.combiner.as_ref()),
            (property::REDUCER, plan.reducer.as_ref()),
        ];
        for (name, stage) in stages {
            if let Some(Worker::Process(command)) = stage.map(|stage| &stage.worker) {
                let encoded: String =
                    form_urlencoded::byte_serialize(command.text.as_bytes()).collect();
                properties.set(name, encoded);
            }
        }

        let limit = properties.number::<i64>(property::TRUNCATE_LIMIT)?;
        let limit = limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX);
        let configured = properties.iter().map(|(name, value)| {
            (Settings::variable_name(name), value.chars().take(limit).collect())
        });
        let given =
            plan.job.env.iter().map(|(name, value)| (name.clone(), properties.expand(value)));
        Ok(configured.chain(given).collect())
    }
}
