//! Adding to dates and times.

use sqlparser::ast::{self, Expr as Syntax};
use tabmill_query::Type;
use tabmill_query::algebra::{Expr, Graph, Typed, interval_unit};

use crate::context::Context;
use crate::refusal::{Located, Result};

impl Context<'_, '_> {
    /// A time plus or minus `INTERVAL 2 DAY`, or `INTERVAL '1 day 2 hours'`.
    pub fn shifted(
        &mut self,
        time: &Syntax,
        sign: &str,
        interval: &ast::Interval,
    ) -> Result<Typed> {
        let (mut time, value) =
            (self.typed(time, Type::Timestamp)?, self.expression(&interval.value)?);
        let graph = self.graph();
        let mut parts = Vec::new();
        match (&interval.leading_field, &interval.last_field, graph.as_text(value)) {
            // DuckDB would cut a fraction off these. A shift refuses it.
            (Some(unit), None, _) if is_longer_than_a_second(&unit.to_string()) => {
                return Ok(shift(time, sign, value, &unit.to_string(), graph));
            }
            (Some(unit), None, _) => parts.push((value, unit.to_string())),
            (None, None, Some(text)) => {
                let words: Vec<_> = text.split_whitespace().collect();
                parts.extend(words.chunks(2).map(|pair| (graph.text(pair[0]), pair[1..].concat())));
            }
            _ => {}
        }
        let parts: Option<Vec<_>> =
            parts.into_iter().map(|(count, unit)| Some((count, interval_unit(&unit)?))).collect();
        let Some(parts) = parts.filter(|parts| !parts.is_empty()) else {
            return Ok(Err(
                "an interval is written INTERVAL 2 DAY, or INTERVAL '1 day 2 hours'".into()
            ));
        };
        // All months come first and at once, since each step may move the day to a month's last.
        for unit in ["month", "microsecond"] {
            let mut total = None;
            for &(count, (size, _)) in parts.iter().filter(|(_, (_, base))| *base == unit) {
                let factors = [count, graph.number(size)];
                let part = interval.value.check(graph.call("*", &factors))?;
                let sum = total.map_or(Ok(part), |total| graph.call("+", &[total, part]));
                total = Some(interval.value.check(sum)?);
            }
            if let Some(total) = total {
                time = interval.value.check(shift(time, sign, total, unit, graph))?;
            }
        }
        Ok(Ok(time))
    }
}

fn is_longer_than_a_second(unit: &str) -> bool {
    interval_unit(unit).is_some() && !unit.to_lowercase().contains("second")
}

fn shift(time: Expr, sign: &str, count: Expr, unit: &str, graph: &mut Graph) -> Typed {
    let signed = [graph.number(0), count];
    let args = [time, graph.call(sign, &signed)?, graph.text(unit)];
    graph.call("+ INTERVAL", &args)
}

/// `+` or `-`, which for dates count days.
pub fn sum([a, b]: [Expr; 2], sign: &str, graph: &mut Graph) -> Typed {
    match (graph[a].ty, sign, graph[b].ty) {
        (Type::Date, "-", Type::Date) => {
            let args = [graph.text("day"), b, a];
            graph.call("date_diff", &args)
        }
        (Type::Date, _, Type::Number) => {
            shift(a, sign, b, "day", graph).and_then(|time| graph.cast(time, Type::Date, false))
        }
        (Type::Number, "+", Type::Date) => sum([b, a], sign, graph),
        _ => graph.call(sign, &[a, b]),
    }
}
