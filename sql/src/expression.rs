//! Operators and constants: from their syntax to typed nodes.

use sqlparser::ast::{
    self, BinaryOperator as Binary, CastKind, CeilFloorKind, DateTimeField, Expr as Syntax,
    InTarget, UnaryOperator, Value,
};
use tabmill::engine;
use tabmill::rows::NumberFormat;
use tabmill_query::Type;
use tabmill_query::algebra::{Expr, Graph, Op, Typed};

use crate::casts::cast;
use crate::context::{Context, unnested};
use crate::intervals::sum;
use crate::refusal::{Located, Result};

impl Context<'_, '_> {
    /// The inner result is an error that this expression itself is to blame for.
    pub fn compound(&mut self, syntax: &Syntax) -> Result<Typed> {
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
                (ascend(&ascending, self.graph()), *negated)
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
}

fn is_comparison(syntax: &Syntax) -> bool {
    use Binary::*;
    matches!(syntax, Syntax::BinaryOp { op: Eq | NotEq | Lt | LtEq | Gt | GtEq, .. })
}

/// Whether none of `values` is above the next.
fn ascend(values: &[Expr], graph: &mut Graph) -> Typed {
    let terms = values.windows(2).map(|pair| graph.call("<=", pair)).collect::<Typed<Vec<_>>>()?;
    graph.junction(Op::And, &terms)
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

fn shortened(syntax: &Syntax) -> String {
    const MOST_CHARACTERS: usize = 60;
    let text = syntax.to_string();
    text.char_indices()
        .nth(MOST_CHARACTERS)
        .map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
