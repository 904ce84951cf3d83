//! `tabmill describe`: one grouping without keys, whose one row is then turned on its side.

use std::collections::BTreeSet;

use tabmill::rows::{Decimal, RowOptions};
use tabmill::{Emit, Error, Fields, Result};

use crate::expr::{Aggregated, Boundary, Expr, Graph, Op, Typed};
use crate::relation::{Group, Relation};
use crate::step::Planner;
use crate::table::{Reading, Table};
use crate::{Labels, Setting, Storage, Type, Workflow};

const FIGURES: [(&str, Type); 6] = [
    ("missing", Type::Number),
    ("invalid", Type::Number),
    ("approx_distinct", Type::Number),
    ("min", Type::Text),
    ("max", Type::Text),
    ("mean", Type::Number),
];

/// A histogram is drawn from this many quantiles, in this many bars.
const QUANTILES: u64 = 50;
const BARS: usize = 8;
const HEIGHTS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// What is known of a table before it has been read.
pub struct Description {
    format: String,
    /// Each column's name and type, and whether it has a histogram.
    columns: Vec<(String, Type, bool)>,
    /// The columns of a kind that cannot be read.
    unread: Vec<String>,
}

impl Description {
    /// Plans the job that prints the figures of the table at `path`, as one line.
    pub fn plan(
        path: &str,
        storage: &dyn Storage,
        rows: &RowOptions,
        setting: Setting,
        draws: bool,
    ) -> Result<(Self, Workflow)> {
        let mut table = Table::open(storage, path, rows, &BTreeSet::new())?;
        let (mut listed, mut unread): (Vec<_>, _) =
            (table.columns.iter().cloned().collect(), Vec::new());
        // A file of typed columns may have some, such as lists, that only fail when they are wanted.
        if table
            .schema
            .as_ref()
            .is_some_and(|schema| schema.names().is_some() && schema.width().is_none())
        {
            let all: Vec<_> = listed.iter().map(|(_, column)| column.clone()).collect();
            if let Err(error) = table.readings(&all) {
                let fails = |(_, column): &mut (_, String)| {
                    table.readings(std::slice::from_ref(column)).is_err()
                };
                unread.extend(listed.extract_if(.., fails).map(|(name, _)| name));
                listed.first().ok_or(error)?;
            }
        }
        let (names, columns): (Vec<_>, Vec<_>) = listed.into_iter().unzip();
        let (readings, mut graph) = (table.readings(&columns)?, Graph::default());
        let mut all = AllRows { boundary: graph.new_boundary(), graph: &mut graph };
        let (mut figures, mut described) =
            (vec![all.aggregate("count", &[]).map_err(Error::fatal)?], Vec::new());
        for ((name, column), reading) in names.into_iter().zip(columns).zip(readings) {
            let has_histogram = draws && (reading.ty == Type::Number || reading.ty.is_time());
            figures.extend(all.figures(column, reading, has_histogram).map_err(Error::fatal)?);
            described.push((name, reading.ty, has_histogram));
        }
        let relation = Relation::Group(
            Group { input: Relation::Table(0), boundary: all.boundary, keys: Vec::new() }.into(),
        );
        let format = table.schema.as_ref().map_or("An empty input".into(), ToString::to_string);
        let figures =
            figures.into_iter().enumerate().map(|(at, figure)| (at.to_string(), figure)).collect();
        let workflow = Planner::new(graph, &[table], rows, setting).plan(relation, &figures, None);
        Ok((Self { format, columns: described, unread }, workflow))
    }

    /// From the job's line: a heading, and a line for each column with its labels.
    pub fn finish(&self, line: &[u8]) -> Result<(String, Vec<u8>, Labels)> {
        let mut figures = line.trim_suffix(b"\n").split(|&byte| byte == b'\t');
        let rows = String::from_utf8_lossy(figures.next().unwrap_or_default());
        let (draws, mut lines) =
            (self.columns.iter().any(|&(.., has_histogram)| has_histogram), Vec::new());
        for (name, ty, has_histogram) in &self.columns {
            let mut start = Fields::default();
            (name, ty.to_string()).emit(&mut start)?;
            let mut fields: Vec<_> = figures.by_ref().take(FIGURES.len()).collect();
            fields.insert(0, start.as_bytes());
            let points =
                figures.by_ref().take(if *has_histogram { QUANTILES as usize + 2 } else { 0 });
            let bars = histogram(
                &points
                    .filter_map(|point| str::from_utf8(point).ok()?.parse().ok())
                    .collect::<Vec<_>>(),
            );
            fields.extend(draws.then_some(bars.as_bytes()));
            lines.extend(fields.join(&b'\t').into_iter().chain(*b"\n"));
        }
        let columns = [("column", Type::Text), ("type", Type::Text)]
            .into_iter()
            .chain(FIGURES)
            .chain(draws.then_some(("histogram", Type::Text)));
        // A terminal needs the room.
        let shown = |name: &str| if draws { name.replace("approx_", "~") } else { name.to_owned() };
        let (names, types) = columns.map(|(name, ty)| (shown(name), ty)).unzip();
        let mut heading =
            format!("{}: {rows} row(s), {} column(s)", self.format, self.columns.len());
        if !self.unread.is_empty() {
            heading += &format!("; not read: {}", self.unread.join(", "));
        }
        Ok((heading, lines, Labels { names, types, ..Labels::default() }))
    }
}

struct AllRows<'g> {
    graph: &'g mut Graph,
    boundary: Boundary,
}

impl AllRows<'_> {
    fn aggregate(&mut self, name: &str, args: &[Expr]) -> Typed {
        Aggregated { graph: self.graph, boundary: self.boundary, filter: None }.call(name, args)
    }

    /// The [`FIGURES`] of a column, and any points of its histogram.
    fn figures(
        &mut self,
        column: String,
        Reading { ty, order, example, .. }: Reading,
        has_histogram: bool,
    ) -> Typed<Vec<Expr>> {
        let text = self.graph.add(Op::Field { table: 0, column, order }, [], Type::Text);
        let value = if ty.is_text() { text } else { self.graph.cast(text, ty, true)? };
        let mut invalid = self.graph.number(0);
        if !ty.is_text() {
            let is_missing = self.graph.call("is missing", &[text])?;
            let terms =
                [self.graph.call("IS NULL", &[value])?, self.graph.call("NOT", &[is_missing])?];
            let filter = Some(self.graph.junction(Op::And, &terms)?);
            invalid = Aggregated { graph: self.graph, boundary: self.boundary, filter }
                .call("count", &[])?;
        }
        let counts = [self.aggregate("count", &[])?, self.aggregate("count", &[value])?];
        let lacking = self.graph.call("-", &counts)?;
        let mut figures = vec![self.graph.call("-", &[lacking, invalid])?, invalid];
        for name in ["approx_count_distinct", "min", "max"] {
            figures.push(self.aggregate(name, &[value])?);
        }
        figures.push(if ty == Type::Number {
            self.aggregate("avg", &[value])?
        } else {
            self.graph.null(Type::Number)
        });
        if has_histogram {
            // The sketch is exact to a share of a number's size, so one of the numbers is made zero.
            let number = if ty.is_time() { self.graph.call("epoch", &[value])? } else { value };
            let origin = self.graph.number(Decimal::new(example.unwrap_or_default() as i64, 0));
            let offset = self.graph.call("-", &[number, origin])?;
            figures.extend([self.aggregate("min", &[offset])?, self.aggregate("max", &[offset])?]);
            for step in 0..QUANTILES {
                // The middle of each step, in hundredths.
                let fraction = self.graph.number(Decimal::new((2 * step + 1) * 50 / QUANTILES, 2));
                figures.push(self.aggregate("approx_quantile", &[offset, fraction])?);
            }
        }
        Ok(figures)
    }
}

/// Bars from a minimum, a maximum and evenly spaced quantiles.
fn histogram(points: &[f64]) -> String {
    let [min, max, quantiles @ ..] = points else { return String::new() };
    let mut counts = [0_usize; BARS];
    for quantile in quantiles {
        counts[(((quantile - min) / (max - min) * BARS as f64) as usize).min(BARS - 1)] += 1;
    }
    let tallest = counts.iter().fold(1, |tallest, &count| count.max(tallest));
    counts.iter().map(|count| HEIGHTS[(count * (HEIGHTS.len() - 1)).div_ceil(tallest)]).collect()
}
