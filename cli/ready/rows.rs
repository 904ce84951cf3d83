//! The jobs that read rows: `count`, `stats` and `select`.

use clap::builder::UnknownArgumentValueParser;
use clap::{Arg, Args};
use tabmill::{Columns, Format, RowOptions, Source};
use tabmill_launcher::{Error, Input, Result};

use super::options::Options;
use super::plan::{Common, Plan, Task};
use crate::tasks::{CountReducer, FieldMapper, StatsMapper, StatsReducer};
use crate::view::Labels;

#[derive(Args)]
#[command(mut_arg("value", only_in("stats")), mut_arg("select", only_in("select")))]
pub struct Count {
    #[command(flatten)]
    mapper: Options<FieldMapper>,
    #[command(flatten)]
    reducer: Options<CountReducer>,
    #[command(flatten)]
    common: Common,
}

impl Count {
    pub fn execute(self) -> Result<()> {
        let mut plan = Plan::new(self.common)?;
        let FieldMapper { key, rows, .. } = self.mapper.task()?;
        let key = key.unwrap_or_default();
        let mut names = key_names(&map_rows(&mut plan, self.mapper, &rows, &key)?);
        let key_fields = names.len();
        names.push("count".into());
        let ranked_by = self.reducer.has("top").then_some(key_fields);
        plan.reduce(self.reducer, key_fields)?;
        plan.execute(Labels { names, ranked_by })
    }
}

#[derive(Args)]
pub struct Stats {
    #[command(flatten)]
    mapper: Options<StatsMapper>,
    #[command(flatten)]
    reducer: Options<StatsReducer>,
    #[command(flatten)]
    common: Common,
}

impl Stats {
    pub fn execute(self) -> Result<()> {
        let mut plan = Plan::new(self.common)?;
        let StatsMapper { wanted: tabmill::stats::StatOptions { key, value, stats }, rows, .. } =
            self.mapper.task()?;
        let key = key.unwrap_or_default();
        let columns = map_rows(&mut plan, self.mapper, &rows, &key.and(&value))?;
        let (keys, values) = columns.split_at(key.len());

        let mut names = key_names(keys);
        let key_fields = names.len();
        for value in values {
            let prefix = if values.len() > 1 { format!("{value}_") } else { String::new() };
            names.extend(stats.iter().map(|stat| format!("{prefix}{stat}")));
        }
        let by = self.reducer.get("by").and_then(|by| by.parse().ok());
        let ranked = stats.iter().position(|stat| by.as_ref().is_none_or(|by| stat == by));
        let ranked_by = ranked.filter(|_| self.reducer.has("top")).map(|stat| key_fields + stat);
        plan.reduce(self.reducer, key_fields)?;
        plan.execute(Labels { names, ranked_by })
    }
}

#[derive(Args)]
#[command(mut_arg("key", only_in("count")), mut_arg("value", only_in("stats")))]
#[command(mut_arg("no_combine", |flag| flag.hide(true)))]
#[command(mut_arg("select", |select| select.help("The columns, if they are not the first argument")))]
pub struct Select {
    #[command(flatten)]
    mapper: Options<FieldMapper>,
    #[command(flatten)]
    common: Common,
}

impl Select {
    pub fn execute(mut self) -> Result<()> {
        if !self.mapper.has("select") {
            let inputs = &mut self.common.inputs;
            if inputs.len() < 2 {
                return Err(Error::Usage(
                    "give the columns and then the input: tabmill select COLS INPUT...".into(),
                ));
            }
            let columns = inputs.remove(0).display().to_string();
            self.mapper.set("select", Some(columns));
        }
        let mut plan = Plan::new(self.common)?;
        let FieldMapper { select, rows, .. } = self.mapper.task()?;
        let names = map_rows(&mut plan, self.mapper, &rows, &select.unwrap_or_default())?;
        plan.job.reducers = Some(0);
        // Hadoop would add a tab to a row of one field.
        plan.set("stream.map.output", "keyonlytext");
        plan.execute(Labels { names, ranked_by: None })
    }
}

/// Hides an option of the mapper that belongs to another job, and points there.
fn only_in(job: &'static str) -> impl Fn(Arg) -> Arg {
    move |option| {
        let suggestion = format!("that is an option of `tabmill {job}`");
        option.hide(true).value_parser(UnknownArgumentValueParser::suggest(suggestion))
    }
}

/// Adds a mapper that reads `columns`, told what only the start of the input shows. Returns the
/// columns' names.
fn map_rows<M: Task>(
    plan: &mut Plan,
    mut mapper: Options<M>,
    rows: &RowOptions,
    columns: &Columns,
) -> Result<Vec<String>> {
    if let Some(lookup) = &rows.lookup
        && lookup.metadata().is_ok_and(|found| !found.is_file())
    {
        return Err(Error::Usage(format!(
            "every mapper reads --lookup {}, so it must be a plain file; save it to one",
            lookup.display()
        )));
    }
    if rows.pattern.is_none() && rows.format != Format::Jsonl && rows.columns.is_none() {
        match plan.launch.head(&plan.job)? {
            Some(head) => {
                let head = Source::new(first_input(plan), &head[..]).encoded(plan.job.encoding);
                mapper.extend(rows.layout_arguments(head, columns).map_err(from_task)?);
            }
            // Each mapper must then find the header for itself.
            None => plan.job.whole_files = true,
        }
    }
    if let Some(lookup) = rows.lookup.as_ref().filter(|_| plan.launch.on_hadoop()) {
        let name = format!("lookup-{}.csv", std::process::id());
        plan.job.files.push(format!("{}#{name}", lookup.display()));
        mapper.set("lookup", Some(name));
    }
    plan.launch.max_bad = rows.max_bad;

    let header: Columns =
        mapper.get("columns").and_then(|names| names.parse().ok()).unwrap_or_default();
    let name = |column: &String| {
        let numbered =
            column.parse().ok().and_then(|number: usize| header.get(number.checked_sub(1)?));
        numbered.unwrap_or(column).clone()
    };
    plan.map(mapper)?;
    Ok(columns.iter().map(name).collect())
}

/// Without key columns, the key is the word `total`.
fn key_names(columns: &[String]) -> Vec<String> {
    if columns.is_empty() { vec!["key".into()] } else { columns.to_vec() }
}

fn first_input(plan: &Plan) -> String {
    match plan.job.inputs.first() {
        Some(Input::Path(path)) => path.display().to_string(),
        _ => "the input".into(),
    }
}

fn from_task(error: tabmill::Error) -> Error {
    match error.exit_code() {
        2 => Error::Usage(error.to_string()),
        _ => Error::Failed(error.to_string()),
    }
}
