//! Fits a query into a job: its tasks, and the settings under which Hadoop groups it rightly.

use std::sync::Arc;

use tabmill::engine::Escapes;
use tabmill::engine::streaming::property::{self, WHOLE_LINES};
use tabmill_launcher::{Error, Job, Result};
use tabmill_query::{Labels, Query, QueryPlan, Recoder, ResultFormat, StoredJob, Writing};

use super::flags::Common;
use super::inputs::Inputs;
use super::stage::{Phase, Planned};
use super::tables;
use crate::launch::{Launch, Sequence};

/// Runs one of the jobs that flags describe.
pub fn execute(mut query: Query, Common { inputs: paths, encoding, launch }: Common) -> Result<()> {
    let inputs = Inputs::new(&launch, encoding)?;
    let (mut types, mut max_bad) = (Vec::new(), 0);
    let has_figures = query.key_fields().is_some();
    let keys = query.labels(&[]).key_columns;
    if let Some((rows, columns)) = query.rows() {
        max_bad = rows.max_bad;
        rows.lookup.iter_mut().for_each(|file| file.share_encoding(encoding));
        if launch.to != ResultFormat::Tsv {
            rows.escapes = Escapes::Always;
        }
        if launch.to == ResultFormat::Jsonl {
            let printed = if has_figures { &columns[..keys] } else { &columns };
            types =
                tabmill_query::column_types(&inputs, &paths[0].to_string_lossy(), rows, printed)?;
        }
    }
    let mut job = inputs.job(&paths)?;
    let header = tables::prepare(&mut query, &mut job, &launch)?;
    let mut labels = query.labels(&header);
    labels.types.splice(..types.len(), types);
    let stored = launch.partial.then(|| StoredJob::of(&query, &header)).flatten();
    let writes = writing(&launch, &job, &labels, stored)?;
    Sequence::start(&launch, max_bad).finish(&fit(query, job, writes, &launch)?, labels, None)
}

/// What the last tasks of `job` are to write. It can be `stored` if it has partials.
pub fn writing(
    launch: &Launch,
    job: &Job,
    labels: &Labels,
    stored: Option<StoredJob>,
) -> Result<Writing> {
    if launch.partial {
        let no_partials = || Error::Usage("--partial needs a job that aggregates".into());
        return Ok(Writing::Partials(stored.ok_or_else(no_partials)?.header()));
    }
    // What is printed is recoded here, where its parts have become one.
    Ok(Recoder::new(launch.to, labels, true)
        .filter(|_| !launch.prints(job))
        .map_or(Writing::Lines, Writing::Recoded))
}

/// Gives `job` the tasks of `query`, whose tables have been [prepared](tables::prepare).
pub fn fit(mut query: Query, mut job: Job, writes: Writing, launch: &Launch) -> Result<Job> {
    let stores_partials = matches!(writes, Writing::Partials(_));
    job = arrange_shuffle(job, &query, &writes)?;
    job.part_header = writes.header();
    let table = query.rows().map(|(rows, columns)| (rows.clone(), columns));

    // A comparator of the user's can have Hadoop interleave keys that tie.
    let comparators = [property::COMPARATOR, property::GROUPING_COMPARATOR];
    let trust_order = comparators.iter().all(|name| job.setting(name).is_none());
    let task_memory = launch.memory.filter(|_| launch.on_hadoop());
    let plan = Arc::new(QueryPlan { query, task_memory, trust_order, writes });
    let file = format!("plan-{}.json", std::process::id());
    if launch.on_hadoop() {
        job.attachments.insert(file.clone(), plan.to_json()?);
    }

    let tabmill = launch.ready_made("tabmill")?;
    let task = |phase: Phase| {
        let planned = Planned { plan: plan.clone(), phase, starts_part: false };
        tabmill.clone().args(phase.arguments(&file)).in_process(planned)
    };
    let mapper = task(Phase::Map).args(job.encoding.map(|label| format!("--encoding={label}")));
    job = job.mapper(match table {
        Some((rows, columns)) => mapper.reading_rows(rows, columns),
        None => mapper.reading_lines(),
    });
    if plan.query.key_fields().is_none() {
        return Ok(job);
    }
    // A packed partial has only what this job needs, and a stored one must have more.
    Ok(job.reducer(match (stores_partials, plan.query.is_ranked()) {
        (true, _) => task(Phase::Reduce).keywise(),
        (false, true) => task(Phase::Reduce).merging_partials(),
        (false, false) => task(Phase::Reduce).merging_partials().keywise(),
    }))
}

fn arrange_shuffle(mut job: Job, query: &Query, writes: &Writing) -> Result<Job> {
    let Some(key_fields) = query.key_fields() else {
        // Hadoop would add a tab to a row of one field.
        return Ok(job.reducers(0).set(property::MAP.output.framing, WHOLE_LINES));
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
    if matches!(query, Query::Step(_) | Query::Merge { .. }) || !matches!(writes, Writing::Lines) {
        job = job.set(property::REDUCE.output.framing, WHOLE_LINES);
    }
    Ok(if query.needs_one_reducer() && !matches!(writes, Writing::Partials(_)) {
        job.reducers(1)
    } else {
        job
    })
}
