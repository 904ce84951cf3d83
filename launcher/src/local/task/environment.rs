//! What Hadoop tells a task about itself and its job.

use std::path::Path;

use tabmill::Settings;

use super::{Attempt, Worker};
use crate::Result;
use crate::local::properties::{self as property, Properties};

impl Attempt<'_> {
    /// The job's properties and this task's.
    pub fn properties(&self) -> Properties {
        let plan = self.execution.plan;
        let mut properties = plan.properties.clone();
        properties.set("mapred.input.format.class", plan.format.class());
        if let Some(class) = &plan.job.partitioner {
            properties.set("mapred.partitioner.class", class);
        }
        if plan.combiner.is_some() {
            properties.set("mapred.combiner.class", "org.apache.hadoop.streaming.PipeCombiner");
        }
        for side in ["map", "reduce"] {
            for (direction, role, class) in
                [("input", "writer", "InputWriter"), ("output", "reader", "OutputReader")]
            {
                let framing = plan.properties.get(&format!("stream.{side}.{direction}"));
                let key_only = framing.is_some_and(|name| name.eq_ignore_ascii_case("keyonlytext"));
                let kind = if key_only { "KeyOnlyText" } else { "Text" };
                let class = format!("org.apache.hadoop.streaming.io.{kind}{class}");
                properties.set(&format!("stream.{side}.{direction}.{role}.class"), class);
            }
        }

        let is_map = self.stage.role != "reducer";
        let job = format!("local{}_0001", std::process::id());
        let task = format!("{job}_{}_{:06}", if is_map { 'm' } else { 'r' }, self.number);
        properties.set("mapreduce.job.id", format!("job_{job}"));
        properties.set("mapreduce.task.id", format!("task_{task}"));
        properties.set("mapreduce.task.attempt.id", format!("attempt_{task}_0"));
        properties.set("mapreduce.task.ismap", is_map);
        properties.set("mapreduce.task.partition", self.number);
        if let Some(split) = self.split {
            let path = split.file.path.as_deref();
            properties
                .set("mapreduce.map.input.file", uri(path.unwrap_or(Path::new("/dev/stdin"))));
            properties.set("mapreduce.map.input.start", split.range.start);
            properties.set("mapreduce.map.input.length", split.size());
        }
        if let Some(staging) = self.execution.staging {
            properties.set("mapreduce.task.output.dir", uri(&staging.path()));
            properties.set("mapreduce.output.fileoutputformat.outputdir", uri(staging.target));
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
            ("map", Some(&plan.mapper)),
            ("combine", plan.combiner.as_ref()),
            ("reduce", plan.reducer.as_ref()),
        ];
        for (name, stage) in stages {
            if let Some(Worker::Process(command)) = stage.map(|stage| &stage.worker) {
                let encoded: String =
                    form_urlencoded::byte_serialize(command.text.as_bytes()).collect();
                properties.set(&format!("stream.{name}.streamprocessor"), encoded);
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

fn uri(path: &Path) -> String {
    let absolute = std::path::absolute(path);
    format!("file:{}", absolute.as_deref().unwrap_or(path).display())
}
