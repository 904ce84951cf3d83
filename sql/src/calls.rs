//! Calls by name: functions, aggregates and `row_number()`.

use sqlparser::ast::{
    self, DuplicateTreatment, Expr as Syntax, FunctionArg, FunctionArgExpr, FunctionArguments,
    WindowSpec, WindowType,
};
use tabmill_query::Type;
use tabmill_query::algebra::{AGGREGATES, Aggregated, Op, SortKey, Typed, public_functions};

use crate::context::{Context, Window, direction};
use crate::refusal::{Located, Result, did_you_mean};

/// Other names that DuckDB has for them.
const SYNONYMS: [(&str, &str); 11] = [
    ("mean", "avg"),
    ("min_by", "arg_min"),
    ("max_by", "arg_max"),
    ("stddev_samp", "stddev"),
    ("var_samp", "variance"),
    ("ifnull", "coalesce"),
    ("ceiling", "ceil"),
    ("power", "pow"),
    ("substring", "substr"),
    ("datediff", "date_diff"),
    ("len", "length"),
];

impl Context<'_, '_> {
    pub fn function(&mut self, call: &ast::Function) -> Result<Typed> {
        let written = call.name.to_string().to_lowercase();
        let name = SYNONYMS
            .iter()
            .find(|(other, _)| *other == written)
            .map_or(&*written, |(_, name)| name);
        let aggregate = AGGREGATES.iter().find(|(known, _)| *known == name);
        let known = || public_functions().chain(AGGREGATES).map(|(name, _)| name);
        if call.over.is_some() && name != "row_number" {
            return call.name.refuse(format!(
                "{written}() OVER is not supported; the one window function is row_number()"
            ));
        }
        if name != "row_number" && !known().any(|known| known == name) {
            let near = did_you_mean(name, known());
            return call.name.refuse(format!("the function {written} is not supported{near}"));
        }
        let (args, is_distinct) = arguments(call)?;
        match aggregate {
            Some(&(name, usage)) => self.aggregate(call, (name, usage), &args, is_distinct),
            None if is_distinct || call.filter.is_some() => {
                call.name.refuse("DISTINCT and FILTER are for aggregates")
            }
            None if name == "row_number" && args.is_empty() => self.row_number(call),
            None if name == "row_number" => call.name.refuse("row_number() takes no argument"),
            None => self.call(name, args),
        }
    }

    fn aggregate(
        &mut self,
        call: &ast::Function,
        (name, usage): (&str, &str),
        args: &[&Syntax],
        is_distinct: bool,
    ) -> Result<Typed> {
        let counts_rows = name == "count" && args.is_empty() && !is_distinct;
        if args.len() != usage.split(',').count() && !counts_rows {
            return Ok(Err(format!("{name} is called as {name}({usage})")));
        }
        if is_distinct && name != "count" {
            return Ok(Err(format!(
                "{name}(DISTINCT …) is not supported; put SELECT DISTINCT in a subquery"
            )));
        }
        // Inside an aggregate, names mean the rows' columns again.
        let (keys, mut values) = (self.keys.take(), Vec::new());
        for arg in args {
            let value = self.expression(arg)?;
            values.push(self.of_one_row(value, arg, "an aggregate")?);
        }
        let filter =
            call.filter.as_ref().map(|filter| self.condition(filter, "FILTER")).transpose()?;
        (self.keys, self.aggregates) = (keys, true);
        let rows = Aggregated { boundary: self.grouping, graph: self.graph(), filter };
        Ok(rows.call(if is_distinct { "distinct" } else { name }, &values))
    }

    fn row_number(&mut self, call: &ast::Function) -> Result<Typed> {
        let Some(WindowType::WindowSpec(WindowSpec {
            window_name: None,
            partition_by,
            order_by,
            window_frame: None,
        })) = &call.over
        else {
            return call.name.refuse("write row_number() OVER (PARTITION BY … ORDER BY …)");
        };
        let mut window = Window { partition: self.all(partition_by)?, order: Vec::new() };
        for key in order_by {
            let value = self.expression(&key.expr)?;
            window.order.push(SortKey {
                value: key.check(self.graph().ordered(value))?,
                direction: direction(&key.options, key)?,
            });
        }
        let used: Vec<_> =
            window.order.iter().map(|key| key.value).chain(window.partition.clone()).collect();
        let ranking = self.ranking;
        if !self.graph().inputs_from(ranking, &used).is_empty()
            || self.window.as_ref().is_some_and(|other| *other != window)
        {
            return call.name.refuse("a SELECT takes one window; put the other in a subquery");
        }
        self.window = Some(window);
        Ok(Ok(self.graph().add(Op::RowNumber(ranking), [], Type::Number)))
    }
}

/// A call's arguments, of which `count(*)` has none, and whether they follow `DISTINCT`.
fn arguments(call: &ast::Function) -> Result<(Vec<&Syntax>, bool)> {
    let is_plain = call.parameters == FunctionArguments::None
        && call.within_group.is_empty()
        && call.null_treatment.is_none();
    let list = match &call.args {
        FunctionArguments::List(list) if is_plain && list.clauses.is_empty() => list,
        _ => return call.lacks(format_args!("`{call}`")),
    };
    let argument = |arg| match arg {
        &FunctionArg::Unnamed(FunctionArgExpr::Expr(ref expr)) => Ok(expr),
        _ => call.lacks(format_args!("the argument `{arg}`")),
    };
    let args = match list.args[..] {
        [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)] => Vec::new(),
        _ => list.args.iter().map(argument).collect::<Result<_>>()?,
    };
    Ok((args, list.duplicate_treatment == Some(DuplicateTreatment::Distinct)))
}
