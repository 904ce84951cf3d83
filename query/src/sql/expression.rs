//! Expressions: from their syntax to typed nodes.

use std::collections::BTreeMap;

use sqlparser::ast::{
    self, AccessExpr, BinaryOperator as Binary, CastKind, CeilFloorKind, DataType, DateTimeField,
    ExactNumberInfo, Expr as Syntax, InTarget, OrderBySort, Subscript, UnaryOperator, Value,
};
use tabmill::engine;
use tabmill::rows::NumberFormat;

use super::refusal::{At, Located, Result};
use super::scope::{Catalog, NamedValue, Scope};
use crate::expr::{Boundary, Expr, Graph, Op, Typed, interval_unit};
use crate::relation::SortKey;
use crate::table::folded;
use crate::value::Type;
use crate::value::record::Direction;

/// The most nodes below one another, also by way of aliases and subqueries.
const DEEPEST_EXPRESSION: usize = 250;

/// What `row_number()` counts within, and by.
#[derive(PartialEq)]
pub struct Window {
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
}

/// What the expressions of one `SELECT` see, and what they have used.
pub struct Context<'c, 's> {
    pub scope: &'c mut Scope,
    pub catalog: &'c mut Catalog<'s>,
    /// By their [`folded`] names. Of two alike, the later counts.
    pub aliases: BTreeMap<String, NamedValue>,
    /// Set after `GROUP BY`, where an alias comes before a column that is not one of these.
    pub keys: Option<Vec<Expr>>,
    /// How often an alias has so come before a column.
    shadowings: usize,
    pub grouping: Boundary,
    pub aggregates: bool,
    pub ranking: Boundary,
    pub window: Option<Window>,
}

impl<'c, 's> Context<'c, 's> {
    pub fn new(scope: &'c mut Scope, catalog: &'c mut Catalog<'s>) -> Self {
        let (grouping, ranking) = (catalog.graph.new_boundary(), catalog.graph.new_boundary());
        Self {
            scope,
            catalog,
            aliases: BTreeMap::new(),
            keys: None,
            shadowings: 0,
            grouping,
            aggregates: false,
            ranking,
            window: None,
        }
    }

    pub fn graph(&mut self) -> &mut Graph {
        &mut self.catalog.graph
    }

    /// Whether `expr` has no aggregate and no row number.
    pub fn is_of_one_row(&self, expr: Expr) -> bool {
        [self.grouping, self.ranking]
            .iter()
            .all(|&own| self.catalog.graph.inputs_from(own, &[expr]).is_empty())
    }

    pub fn of_one_row(&self, expr: Expr, syntax: &Syntax, clause: &str) -> Result<Expr> {
        let remedy = match clause {
            _ if self.is_of_one_row(expr) => return Ok(expr),
            "WHERE" => "HAVING and QUALIFY test those",
            _ => "compute that in a subquery",
        };
        syntax.refuse(format!("{clause} cannot hold an aggregate or row_number(); {remedy}"))
    }

    pub fn condition(&mut self, syntax: &Syntax, clause: &str) -> Result<Expr> {
        let condition = self.typed(syntax, Type::Boolean)?;
        self.of_one_row(condition, syntax, clause)
    }

    pub fn typed(&mut self, syntax: &Syntax, ty: Type) -> Result<Expr> {
        let expr = self.expression(syntax)?;
        syntax.check(self.graph().coerce(expr, ty))
    }

    /// An expression, with the name that it has in a result.
    pub fn named(&mut self, syntax: &Syntax) -> Result<NamedValue> {
        match path(syntax)? {
            Some(path) => self.column(&path, At(syntax.place())),
            None => Ok((syntax.to_string(), self.expression(syntax)?)),
        }
    }

    pub fn column(&mut self, path: &[String], at: At) -> Result<NamedValue> {
        let listed = self.scope.listed(path, at, self.catalog)?;
        let is_gone =
            |(_, value): &NamedValue| self.keys.as_ref().is_some_and(|keys| !keys.contains(value));
        if let [name] = path
            && listed.as_ref().is_none_or(is_gone)
            && let Some(alias) = self.aliases.get(&folded(name))
        {
            self.shadowings += usize::from(listed.is_some());
            return Ok(alias.clone());
        }
        if let Some(column) = listed {
            return Ok(column);
        }
        if let Some(column) = self.scope.unlisted(path, at, self.catalog)? {
            return Ok(column);
        }
        // A path into the JSON that a column holds.
        for known in (1..path.len().min(3)).rev() {
            if let Some((_, json)) = self.scope.listed(&path[..known], at, self.catalog)?
                && self.graph()[json].ty.is_text()
            {
                let inner = self.graph().text(&format!("$.\"{}\"", path[known..].join("\".\"")));
                return Ok((
                    path[known - 1..].join("."),
                    at.check(self.graph().call("->>", &[json, inner]))?,
                ));
            }
        }
        self.scope.no_column(
            path,
            &Vec::from_iter(self.aliases.values().cloned()),
            at,
            self.catalog,
        )
    }

    pub fn expression(&mut self, syntax: &Syntax) -> Result<Expr> {
        let expr = match path(syntax)? {
            Some(path) => self.column(&path, At(syntax.place()))?.1,
            None => self.key_or_compound(syntax).map_err(|it| it.within(syntax))?,
        };
        if self.graph().depth(expr) > DEEPEST_EXPRESSION {
            return syntax.refuse(format!(
                "with all that it builds on, this passes the limit of {DEEPEST_EXPRESSION} levels"
            ));
        }
        Ok(expr)
    }

    /// What is written as a key of `GROUP BY` is that key, though an alias hides a column in it.
    fn key_or_compound(&mut self, syntax: &Syntax) -> Result<Expr> {
        let shadowings = self.shadowings;
        let bound = self.compound(syntax).and_then(|typed| syntax.check(typed));
        let Some(keys) = self.keys.take_if(|_| self.shadowings > shadowings) else { return bound };
        // A window is kept as it was first bound.
        let window = self.window.take();
        let key = self.compound(syntax).ok().and_then(Typed::ok).filter(|it| keys.contains(it));
        (self.keys, self.window) = (Some(keys), window);
        key.map_or(bound, Ok)
    }

    pub fn call<'e>(
        &mut self,
        name: &str,
        args: impl IntoIterator<Item = &'e Syntax>,
    ) -> Result<Typed> {
        let args = self.all(args)?;
        Ok(self.graph().call(name, &args))
    }

    pub fn all<'e>(&mut self, args: impl IntoIterator<Item = &'e Syntax>) -> Result<Vec<Expr>> {
        args.into_iter().map(|arg| self.expression(arg)).collect()
    }

    /// The inner result is an error that this expression itself is to blame for.
    fn compound(&mut self, syntax: &Syntax) -> Result<Typed> {
        let (positive, negated) = match syntax {
            // The parser would compare first, and DuckDB last.
            Syntax::In { expr, .. }
            | Syntax::Between { expr, .. }
            | Syntax::Like { expr, .. }
            | Syntax::ILike { expr, .. }
                if is_comparison(expr) =>
            {
                return Ok(Err("two comparisons in a row need parentheses".into()));
            }
            Syntax::IsNull(value) => (self.call("IS NULL", [&**value])?, false),
            Syntax::IsNotNull(value) => (self.call("IS NULL", [&**value])?, true),
            Syntax::UnaryOp { op: UnaryOperator::Not, expr } => (Ok(self.expression(expr)?), true),
            Syntax::In { expr, target: InTarget::List(list), negated, global: false } => {
                let args = self.all([&**expr].into_iter().chain(list))?;
                (is_among(&args, self.graph()), *negated)
            }
            Syntax::Between { expr, negated, low, high } => {
                let ascending = self.all([&**low, expr, high])?;
                let terms = [0, 1].map(|at| self.graph().call("<=", &ascending[at..at + 2]));
                (
                    terms
                        .into_iter()
                        .collect::<Typed<Vec<_>>>()
                        .and_then(|terms| self.graph().junction(Op::And, &terms)),
                    *negated,
                )
            }
            Syntax::Like { negated, any: false, expr, pattern, escape_char } => (
                self.call("LIKE", [&**expr, pattern].into_iter().chain(escape_char.as_deref()))?,
                *negated,
            ),
            Syntax::ILike { negated, any: false, expr, pattern, escape_char } => (
                self.call("ILIKE", [&**expr, pattern].into_iter().chain(escape_char.as_deref()))?,
                *negated,
            ),
            _ => return self.value(syntax),
        };
        Ok(if negated {
            positive.and_then(|truth| self.graph().call("NOT", &[truth]))
        } else {
            positive
        })
    }

    fn value(&mut self, syntax: &Syntax) -> Result<Typed> {
        const WHOLE: CeilFloorKind = CeilFloorKind::DateTimeField(DateTimeField::NoDateTime);
        match syntax {
            Syntax::Nested(inner) => self.expression(inner).map(Ok),
            Syntax::Value(constant) => Ok(self.constant(&constant.value)),
            Syntax::TypedString(ast::TypedString { data_type, value, .. }) => Ok(self
                .constant(&value.value)
                .and_then(|text| cast(text, data_type, false, self.graph()))),
            Syntax::Cast { kind, expr, data_type, format: None } if *kind != CastKind::SafeCast => {
                let value = self.expression(expr)?;
                Ok(cast(value, data_type, *kind == CastKind::TryCast, self.graph()))
            }
            Syntax::UnaryOp { op: op @ (UnaryOperator::Minus | UnaryOperator::Plus), expr } => {
                let args = [self.graph().number(0), self.expression(expr)?];
                Ok(self.graph().call(&op.to_string(), &args))
            }
            Syntax::BinaryOp { left, op, right } => self.binary(left, op, right),
            Syntax::Case { operand, conditions, else_result, .. } => {
                let (operand, mut branches) = (self.all(operand.as_deref())?.pop(), Vec::new());
                for ast::CaseWhen { condition, result } in conditions {
                    let test = match operand {
                        Some(operand) => {
                            let pair = [operand, self.expression(condition)?];
                            condition.check(self.graph().call("=", &pair))?
                        }
                        None => self.typed(condition, Type::Boolean)?,
                    };
                    branches.push((test, self.expression(result)?));
                }
                let otherwise = self.all(else_result.as_deref())?.pop();
                Ok(self.graph().case(&branches, otherwise))
            }
            Syntax::Function(function) => self.function(function),
            Syntax::Ceil { expr, field } if *field == WHOLE => self.call("ceil", [&**expr]),
            Syntax::Floor { expr, field } if *field == WHOLE => self.call("floor", [&**expr]),
            Syntax::Substring { expr, substring_from: Some(start), substring_for, .. } => {
                self.call("substr", [&**expr, start].into_iter().chain(substring_for.as_deref()))
            }
            Syntax::Trim { trim_where: None, trim_what: None, expr, trim_characters } => {
                self.call("trim", [&**expr].into_iter().chain(trim_characters.iter().flatten()))
            }
            Syntax::Extract { field, expr, .. } => match &*field.to_string().to_lowercase() {
                name @ ("year" | "month" | "day" | "hour" | "minute" | "dayofweek" | "epoch") => {
                    self.call(name, [&**expr])
                }
                "dow" => self.call("dayofweek", [&**expr]),
                _ => syntax.refuse(format!(
                    "EXTRACT({field} …) is not supported; use strftime or date_trunc"
                )),
            },
            Syntax::Interval(_) => {
                syntax.refuse("an INTERVAL can only be added to a time, or taken from one")
            }
            Syntax::Subquery(_)
            | Syntax::Exists { .. }
            | Syntax::In { target: InTarget::Subquery(_), .. } => {
                syntax.refuse("a subquery is supported only in FROM; join it there")
            }
            _ => syntax.lacks(format_args!("`{}`", shortened(syntax))),
        }
    }

    fn constant(&mut self, constant: &Value) -> Typed {
        match constant {
            Value::Null => Ok(self.graph().null(Type::Unknown)),
            Value::Boolean(truth) => Ok(self.graph().truth(*truth)),
            Value::SingleQuotedString(text) => Ok(self.graph().text(text)),
            Value::Number(digits, false) => {
                let number =
                    NumberFormat::default().parse(engine::text(digits.replace('_', "").as_bytes()));
                let number =
                    number.map_err(|error| error.to_string())?.ok_or("expected a number")?;
                Ok(self.graph().number(number))
            }
            _ => Err(format!("the constant {constant} is not supported")),
        }
    }

    fn binary(&mut self, left: &Syntax, op: &Binary, right: &Syntax) -> Result<Typed> {
        match (op, unnested(left), unnested(right)) {
            (Binary::And | Binary::Or, ..) => {
                let terms = [self.typed(left, Type::Boolean)?, self.typed(right, Type::Boolean)?];
                Ok(self.graph().junction(if *op == Binary::And { Op::And } else { Op::Or }, &terms))
            }
            (Binary::Plus | Binary::Minus, time, Syntax::Interval(interval))
            | (Binary::Plus, Syntax::Interval(interval), time) => {
                self.shifted(time, &op.to_string(), interval)
            }
            (Binary::Plus | Binary::Minus, ..) => {
                let operands = [self.expression(left)?, self.expression(right)?];
                Ok(sum(operands, &op.to_string(), self.graph()))
            }
            (Binary::Gt, ..) => self.call("<", [right, left]),
            (Binary::GtEq, ..) => self.call("<=", [right, left]),
            (Binary::Multiply | Binary::Divide | Binary::Modulo | Binary::LongArrow, ..)
            | (Binary::Eq | Binary::NotEq | Binary::Lt | Binary::LtEq, ..) => {
                self.call(&op.to_string(), [left, right])
            }
            (Binary::Custom(name), ..) if matches!(&**name, "||" | "->") => {
                self.call(name, [left, right])
            }
            (Binary::DuckIntegerDivide, ..) => {
                Ok(Err("the operator // is not supported; write (a - a % b) / b".into()))
            }
            _ => Ok(Err(format!("the operator {op} is not supported"))),
        }
    }

    /// A time plus or minus `INTERVAL 2 DAY`, or `INTERVAL '1 day 2 hours'`.
    fn shifted(&mut self, time: &Syntax, sign: &str, interval: &ast::Interval) -> Result<Typed> {
        let (mut time, value) =
            (self.typed(time, Type::Timestamp)?, self.expression(&interval.value)?);
        let graph = self.graph();
        let mut parts = Vec::new();
        match (&interval.leading_field, &interval.last_field, graph.value(value)) {
            // DuckDB would cut a fraction off these. A shift refuses it.
            (Some(unit), None, _) if is_longer_than_a_second(&unit.to_string()) => {
                return Ok(shift(time, sign, value, &unit.to_string(), graph));
            }
            (Some(unit), None, _) => parts.push((value, unit.to_string())),
            (None, None, Some(text)) if graph[value].ty.is_text() => {
                let text = text.strings().at(0).to_string();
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

fn is_comparison(syntax: &Syntax) -> bool {
    use Binary::*;
    matches!(syntax, Syntax::BinaryOp { op: Eq | NotEq | Lt | LtEq | Gt | GtEq, .. })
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
fn sum([a, b]: [Expr; 2], sign: &str, graph: &mut Graph) -> Typed {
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

/// Whether the first of `args` equals any other. The constants among those make one set.
fn is_among(args: &[Expr], graph: &mut Graph) -> Typed {
    let args = graph.comparable(args)?;
    let (constants, others): (Vec<_>, Vec<_>) =
        args[1..].iter().partition(|&&arg| graph.is_present(arg));
    let mut terms = others
        .iter()
        .map(|&other| graph.call("=", &[args[0], other]))
        .collect::<Typed<Vec<_>>>()?;
    if !constants.is_empty() {
        terms.push(graph.call("IN", &[&args[..1], &constants].concat())?);
    }
    if terms.is_empty() { Err("IN needs a value".into()) } else { graph.junction(Op::Or, &terms) }
}

/// Numbers are exact, so a type of numbers says only where they are rounded.
fn cast(value: Expr, to: &DataType, lenient: bool, graph: &mut Graph) -> Typed {
    use DataType as To;
    let (ty, decimals) = match to {
        To::Double(_) | To::DoublePrecision | To::Float(_) | To::Float4 | To::Float8 | To::Real => {
            (Type::Number, None)
        }
        To::TinyInt(_)
        | To::SmallInt(_)
        | To::Int(_)
        | To::Integer(_)
        | To::BigInt(_)
        | To::HugeInt
        | To::Int4(_)
        | To::Int8(_)
        | To::UBigInt => (Type::Number, Some(0)),
        To::Decimal(size) | To::Numeric(size) => match *size {
            ExactNumberInfo::None => (Type::Number, Some(3)),
            ExactNumberInfo::Precision(_) => (Type::Number, Some(0)),
            ExactNumberInfo::PrecisionAndScale(_, scale) => {
                let negative = |_| "a scale is not negative; round(number, -2) gives hundreds";
                (Type::Number, Some(u64::try_from(scale).map_err(negative)?))
            }
        },
        To::Varchar(_) | To::Text | To::String(_) | To::Char(_) => (Type::Text, None),
        To::JSON => (Type::Json, None),
        To::Bool | To::Boolean => (Type::Boolean, None),
        To::Date => (Type::Date, None),
        To::Timestamp(None, _) | To::Datetime(None) => (Type::Timestamp, None),
        _ => {
            return Err(format!(
                "the type {to} is not supported; there are INTEGER, DOUBLE, DECIMAL, VARCHAR, DATE, TIMESTAMP, BOOLEAN and JSON"
            ));
        }
    };
    let converted = graph.cast(value, ty, lenient)?;
    let Some(decimals) = decimals else { return Ok(converted) };
    let args = [converted, graph.number(decimals)];
    graph.call("round", &args)
}

pub fn direction(options: &ast::OrderByOptions, at: &impl Located) -> Result<Direction> {
    if let Some(OrderBySort::Using(_)) = options.sort {
        return at.lacks("ORDER BY … USING");
    }
    Ok(Direction {
        descending: options.sort == Some(OrderBySort::Desc),
        nulls_first: options.nulls_first == Some(true),
    })
}

/// The steps of a name such as `t.user.tags[1]`, if `syntax` is one. A step counts items from 0.
fn path(syntax: &Syntax) -> Result<Option<Vec<String>>> {
    let (root, chain) = match syntax {
        Syntax::Identifier(name) => return Ok(Some(vec![name.value.clone()])),
        Syntax::CompoundIdentifier(names) => {
            return Ok(Some(names.iter().map(|name| name.value.clone()).collect()));
        }
        Syntax::CompoundFieldAccess { root, access_chain } => (root, access_chain),
        _ => return Ok(None),
    };
    let Some(mut steps) = path(root)? else { return Ok(None) };
    for access in chain {
        let step = match access {
            AccessExpr::Dot(name) => path(name)?,
            AccessExpr::Subscript(Subscript::Index { index: Syntax::Value(index) }) => {
                match &index.value {
                    Value::Number(digits, _) => digits
                        .parse()
                        .ok()
                        .and_then(|it: usize| it.checked_sub(1))
                        .map(|it| vec![it.to_string()]),
                    Value::SingleQuotedString(name) => Some(vec![name.clone()]),
                    _ => None,
                }
            }
            AccessExpr::Subscript(_) => None,
        };
        steps.extend(step.map_or_else(
            || syntax.refuse("a path takes names, and items that count from 1: user.tags[1]"),
            Ok,
        )?);
    }
    Ok(Some(steps))
}

pub fn unnested(syntax: &Syntax) -> &Syntax {
    if let Syntax::Nested(inner) = syntax { unnested(inner) } else { syntax }
}

fn shortened(syntax: &Syntax) -> String {
    let text = syntax.to_string();
    text.char_indices().nth(60).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
