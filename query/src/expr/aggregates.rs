//! Aggregates, in terms of statistics and of the row that comes first.

use tabmill::rows::Decimal;

use super::graph::{AggregateFunction, Boundary, Expr, Graph, Op};
use super::typing::Typed;
use crate::value::Type;
use crate::value::record::Direction;

/// Each aggregate, with how the docs write its arguments.
pub const AGGREGATES: [(&str, &str); 14] = [
    ("count", "value"),
    ("sum", "number"),
    ("avg", "number"),
    ("min", "value"),
    ("max", "value"),
    ("arg_min", "value, by"),
    ("arg_max", "value, by"),
    ("stddev", "number"),
    ("variance", "number"),
    ("corr", "y, x"),
    ("median", "number"),
    ("quantile_cont", "number, fraction"),
    ("approx_quantile", "number, fraction"),
    ("approx_count_distinct", "value"),
];

/// The rows that one aggregate sees.
pub struct Aggregated<'g> {
    /// Where the aggregate is added.
    pub graph: &'g mut Graph,
    /// The grouping that it belongs to.
    pub boundary: Boundary,
    /// Which rows of a group it sees, if not all.
    pub filter: Option<Expr>,
}

impl Aggregated<'_> {
    /// One of [`AGGREGATES`] with the arguments that it lists, `count` with none, or `distinct` with one.
    pub fn call(mut self, name: &str, args: &[Expr]) -> Typed {
        let direction =
            if name.ends_with("max") { Direction::DESCENDING } else { Direction::default() };
        match (name, args) {
            ("count", []) if self.filter.is_none() => {
                Ok(self.node(AggregateFunction::Rows, &[], Type::Number))
            }
            ("count", &[value]) if self.graph[value].ty == Type::Number => {
                self.stat("count", value)
            }
            ("count", _) => {
                self.leave_out_nulls(args)?;
                let one = self.graph.number(1);
                self.stat("count", one)
            }
            ("distinct", &[value]) => self.stat("distinct", value),
            ("approx_count_distinct", &[value]) => self.stat("approx-distinct", value),
            ("min" | "max", &[value]) if !self.graph[value].ty.is_text() => {
                let ty = self.graph[value].ty;
                self.stat(name, value).map(|stat| self.graph.add(Op::Same, [stat], ty))
            }
            ("min" | "max" | "arg_min" | "arg_max", _) => {
                let args = &args.iter().map(|&arg| self.seen(arg)).collect::<Typed<Vec<_>>>()?;
                self.leave_out_nulls(args)?;
                let by = self.graph.ordered(args[args.len() - 1])?;
                let args: Vec<_> = self
                    .filter
                    .into_iter()
                    .chain([by])
                    .chain(args[..args.len() - 1].iter().copied())
                    .collect();
                let ty = self.graph[args[args.len() - 1]].ty;
                Ok(self.node(AggregateFunction::First(direction), &args, ty))
            }
            ("corr", &[y, x]) => self.correlation(y, x),
            ("quantile_cont", &[value, fraction]) => {
                self.of_number(&format!("p{}", self.percent(fraction)?), value)
            }
            ("approx_quantile", &[value, fraction]) => {
                self.of_number(&format!("approx-p{}", self.percent(fraction)?), value)
            }
            _ => self.of_number(if name == "avg" { "mean" } else { name }, args[0]),
        }
    }

    fn node(&mut self, aggregate: AggregateFunction, args: &[Expr], ty: Type) -> Expr {
        self.graph.add(Op::Aggregate(self.boundary, aggregate), args, ty)
    }

    fn leave_out_nulls(&mut self, values: &[Expr]) -> Typed<()> {
        let present =
            values.iter().map(|&value| self.graph.is_not_null(value)).collect::<Typed<Vec<_>>>()?;
        self.filter =
            Some(self.graph.junction(Op::And, &[self.filter.as_slice(), &present].concat())?);
        Ok(())
    }

    fn of_number(&mut self, stat: &str, value: Expr) -> Typed {
        let number = self.graph.coerce(value, Type::Number)?;
        self.stat(stat, number)
    }

    /// A statistic as `--stats` names it.
    fn stat(&mut self, stat: &str, value: Expr) -> Typed {
        let seen = self.seen(value)?;
        Ok(self.node(AggregateFunction::Stat(stat.parse()?), &[seen], Type::Number))
    }

    /// `value`, which is not computed for the rows that the filter leaves out.
    fn seen(&mut self, value: Expr) -> Typed {
        self.filter.map_or(Ok(value), |filter| self.graph.case(&[(filter, value)], None))
    }

    fn percent(&self, fraction: Expr) -> Typed<Decimal> {
        let percent =
            self.graph.as_number(fraction).map(|it| &Decimal::from(&it) * &Decimal::new(100, 0));
        let fits = |it: &Decimal| (Decimal::default()..=Decimal::new(100, 0)).contains(it);
        percent.filter(fits).ok_or_else(|| "the fraction is a constant from 0 to 1".into())
    }

    /// From exact sums over the rows that have both numbers.
    fn correlation(&mut self, y: Expr, x: Expr) -> Typed {
        let (y, x) = (self.graph.coerce(y, Type::Number)?, self.graph.coerce(x, Type::Number)?);
        let (y, x) = (self.graph.call("beside", &[y, x])?, self.graph.call("beside", &[x, y])?);
        let count = self.stat("count", x)?;
        let mut spread = |a: Expr, b: Expr| {
            let product = self.graph.call("*", &[a, b])?;
            let [sum_a, sum_b, sum_of_products] =
                [a, b, product].map(|value| self.stat("sum", value));
            let terms = [
                self.graph.call("*", &[count, sum_of_products?])?,
                self.graph.call("*", &[sum_a?, sum_b?])?,
            ];
            self.graph.call("-", &terms)
        };
        let (joint, own) = (spread(x, y)?, [spread(x, x)?, spread(y, y)?]);
        let size = self.graph.call("abs", &[joint])?;
        let quotient = [self.graph.call("*", &[joint, size])?, self.graph.call("*", &own)?];
        self.graph.call("root of quotient", &quotient)
    }
}
