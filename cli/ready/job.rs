//! Fits a query into a job: its tasks, and the settings under which Hadoop groups it rightly.

use std::sync::Arc;

use tabmill::streaming::property;
use tabmill_launcher::{Error, Job, Result};
use tabmill_query::{Query, QueryPlan};

use super::flags::Common;
use super::stage::{Phase, Planned};
use super::tables;

pub fn execute(mut query: Query, Common { inputs, encoding, launch }: Common) -> Result<()> {
    let mut job = launch.configure(inputs.into_iter().fold(Job::new(), Job::input))?;
    job.encoding = encoding;
    // Hadoop's default is to fail on a folder inside a folder.
    if job.setting(property::RECURSIVE).is_none() {
        job = job.set(property::RECURSIVE, "true");
    }
    job = arrange_shuffle(job, &query)?;

    let (mut header, mut table) = (Vec::new(), None);
    if let Some((rows, columns)) = query.rows() {
        header = tables::prepare(rows, &columns, &mut job, &launch)?;
        table = Some((rows.clone(), columns));
    }
    let labels = query.labels(&header);
    let max_bad = table.as_ref().map_or(0, |(rows, _)| rows.max_bad);

    // A comparator of the user's can have Hadoop interleave keys that tie.
    let comparators = [property::COMPARATOR, property::GROUPING_COMPARATOR];
    let trust_order = comparators.iter().all(|name| job.setting(name).is_none());
    let task_memory = launch.memory.filter(|_| launch.on_hadoop());
    let plan = Arc::new(QueryPlan { query, task_memory, trust_order });
    let file = format!("plan-{}.json", std::process::id());
    if launch.on_hadoop() {
        job.attachments.insert(file.clone(), plan.to_json()?);
    }

    let tabmill = launch.ready_made("tabmill")?;
    let task = |phase: Phase| {
        let planned = Planned { plan: plan.clone(), phase };
        tabmill.clone().args(phase.arguments(&file)).in_process(planned)
    };
    let mapper = task(Phase::Map).args(encoding.map(|label| format!("--encoding={label}")));
    job = job.mapper(match table {
        Some((rows, columns)) => mapper.reading_rows(rows, columns),
        None => mapper.reading_lines(),
    });
    if plan.query.is_ranked() {
        job = job.reducer(task(Phase::Reduce).merging_partials());
    } else if plan.query.key_fields().is_some() {
        job = job.reducer(task(Phase::Reduce).merging_partials().keywise());
    }
    launch.execute(&job, labels, max_bad)
}

fn arrange_shuffle(mut job: Job, query: &Query) -> Result<Job> {
    let Some(key_fields) = query.key_fields() else {
        // Hadoop would add a tab to a row of one field.
        return Ok(job.reducers(0).set(property::MAP.output.framing, "keyonlytext"));
    };
    if job.reducer_count()? == 0 {
        return Err(Error::Usage(
            "without a reducer the totals would be partial; ask for at least one".into(),
        ));
    }
    if key_fields > 1 {
        for side in [property::MAP, property::REDUCE] {
            job = job.set(side.key_fields, key_fields.to_string());
        }
    }
    Ok(if query.is_ranked() { job.reducers(1) } else { job })
}
