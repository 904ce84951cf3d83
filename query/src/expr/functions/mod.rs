//! The one table of functions and operators.

mod json;
mod logic;
mod patterns;
mod texts;
mod times;

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use tabmill::Result;
use tabmill::rows::{Decimal, Small};
pub use times::interval_unit;

use super::call::Call;
use super::graph::{Expr, Graph};
use super::typing::Typed;
use crate::value::arithmetic::{self as exact, Rounding};
use crate::value::{Type, Vector};

pub struct Function {
    pub name: &'static str,
    /// How the docs write its arguments. Operators and the planner's own functions have none.
    pub usage: &'static str,
    pub params: &'static [Param],
    pub body: Body,
}

#[derive(Clone, Copy)]
pub enum Param {
    Of(Type),
    /// A text such as a pattern or a unit.
    Constant,
    Any,
    /// Each of these says that all the arguments are brought to one type: as results, to be
    /// compared, or to be put in order.
    Alike,
    Compared,
    Ordered,
}

type Kernel = for<'a> fn(&Call<'_, 'a>) -> Result<Vector<'a>>;

#[derive(Clone, Copy)]
pub enum Body {
    /// The result's type, and what computes it for a batch.
    Kernel(Type, Kernel),
    /// It is short for other expressions.
    Expansion(fn(&mut Graph, &[Expr]) -> Typed),
}

impl Function {
    /// Whether a query may call it by its name.
    pub fn is_public(&self) -> bool {
        !self.usage.is_empty()
    }

    pub fn signature(&self) -> String {
        format!("{}({})", self.name, self.usage)
    }

    /// In the usage, `[` comes before each argument that may be left out, and `…` stands for more.
    pub fn arity(&self) -> RangeInclusive<usize> {
        match self.usage {
            "" => 1..=usize::MAX,
            usage if usage.contains('…') => 1..=usize::MAX,
            usage => self.params.len() - usage.matches('[').count()..=self.params.len(),
        }
    }
}

const NUMBER: Param = Param::Of(Type::Number);
const TEXT: Param = Param::Of(Type::Text);
const TIME: Param = Param::Of(Type::Timestamp);
const CONSTANT: Param = Param::Constant;

const fn kernel(
    name: &'static str,
    usage: &'static str,
    params: &'static [Param],
    ty: Type,
    kernel: Kernel,
) -> Function {
    Function { name, usage, params, body: Body::Kernel(ty, kernel) }
}

const fn expansion(
    name: &'static str,
    usage: &'static str,
    params: &'static [Param],
    expand: fn(&mut Graph, &[Expr]) -> Typed,
) -> Function {
    Function { name, usage, params, body: Body::Expansion(expand) }
}

#[rustfmt::skip]
pub static FUNCTIONS: &[Function] = {
    use Type::{Boolean, Json, Number, Text, Timestamp, Unknown};
    &[
        expansion("coalesce", "value, …", &[Param::Alike], logic::coalesce),
        expansion("nullif", "value, other", &[Param::Any, Param::Any], logic::nullif),
        expansion("least", "value, …", &[Param::Alike], |graph, args| logic::extreme(graph, args, false)),
        expansion("greatest", "value, …", &[Param::Alike], |graph, args| logic::extreme(graph, args, true)),

        kernel("abs", "number", &[NUMBER], Number, |call| call.arithmetic(size, |a, zero| Ok(Some(a.clone().max(zero - a).into())))),
        kernel("round", "number[, decimals]", &[NUMBER, NUMBER], Number, |call| rounded(call, Rounding::Nearest)),
        kernel("floor", "number", &[NUMBER], Number, |call| rounded(call, Rounding::Down)),
        kernel("ceil", "number", &[NUMBER], Number, |call| rounded(call, Rounding::Up)),
        kernel("sqrt", "number", &[NUMBER], Number, |call| call.arithmetic(never, |a, _| exact::square_root(a))),
        kernel("ln", "number", &[NUMBER], Number, |call| call.arithmetic(never, |a, _| exact::logarithm(a))),
        kernel("pow", "base, exponent", &[NUMBER, NUMBER], Number, |call| call.arithmetic(never, exact::power)),

        kernel("lower", "text", &[TEXT], Text, texts::lower),
        kernel("upper", "text", &[TEXT], Text, texts::upper),
        kernel("trim", "text[, characters]", &[TEXT, TEXT], Text, texts::trim),
        kernel("length", "text", &[TEXT], Number, texts::length),
        kernel("substr", "text, start[, length]", &[TEXT, NUMBER, NUMBER], Text, texts::substr),
        kernel("replace", "text, old, new", &[TEXT, TEXT, TEXT], Text, texts::replace),
        kernel("split_part", "text, separator, position", &[TEXT, TEXT, NUMBER], Text, texts::split_part),
        kernel("starts_with", "text, prefix", &[TEXT, TEXT], Boolean, |call| texts::test(call, <[u8]>::starts_with)),
        kernel("contains", "text, part", &[TEXT, TEXT], Boolean, texts::contains),
        kernel("regexp_matches", "text, pattern[, options]", &[TEXT, CONSTANT, CONSTANT], Boolean, patterns::matches),
        kernel("regexp_extract", "text, pattern[, group[, options]]", &[TEXT, CONSTANT, CONSTANT, CONSTANT], Text, patterns::extract),
        kernel("regexp_replace", "text, pattern, new[, options]", &[TEXT, CONSTANT, CONSTANT, CONSTANT], Text, patterns::replace),

        kernel("strptime", "text, format", &[TEXT, CONSTANT], Timestamp, times::strptime),
        kernel("strftime", "time, format", &[TIME, CONSTANT], Text, times::strftime),
        kernel("date_trunc", "unit, time", &[CONSTANT, TIME], Timestamp, times::truncate),
        kernel("year", "time", &[TIME], Number, |call| times::of_date(call, |date| date.year())),
        kernel("month", "time", &[TIME], Number, |call| times::of_date(call, |date| date.month().into())),
        kernel("day", "time", &[TIME], Number, |call| times::of_date(call, |date| date.day().into())),
        kernel("hour", "time", &[TIME], Number, times::hour),
        kernel("minute", "time", &[TIME], Number, times::minute),
        kernel("dayofweek", "time", &[TIME], Number, times::day_of_week),
        kernel("epoch", "time", &[TIME], Number, times::epoch),
        kernel("to_timestamp", "seconds", &[NUMBER], Timestamp, times::of_seconds),
        kernel("date_diff", "unit, from, to", &[CONSTANT, TIME, TIME], Number, times::difference),

        kernel("+", "", &[NUMBER, NUMBER], Number, |call| call.by_units(false, |a, b| a + b, || call.arithmetic(exact::add_small, exact::add))),
        kernel("-", "", &[NUMBER, NUMBER], Number, |call| call.by_units(false, |a, b| a - b, || call.arithmetic(exact::subtract_small, exact::subtract))),
        kernel("*", "", &[NUMBER, NUMBER], Number, |call| call.by_units(true, |a, b| a * b, || call.arithmetic(exact::multiply_small, exact::multiply))),
        kernel("/", "", &[NUMBER, NUMBER], Number, |call| call.arithmetic(exact::divide_small, exact::divide)),
        kernel("%", "", &[NUMBER, NUMBER], Number, |call| call.arithmetic(exact::remainder_small, exact::remainder)),
        kernel("=", "", &[Param::Compared], Boolean, |call| logic::equal(call, true)),
        kernel("<>", "", &[Param::Compared], Boolean, |call| logic::equal(call, false)),
        kernel("<", "", &[Param::Ordered], Boolean, |call| logic::compare(call, Ordering::is_lt)),
        kernel("<=", "", &[Param::Ordered], Boolean, |call| logic::compare(call, Ordering::is_le)),
        kernel("IN", "", &[Param::Compared], Boolean, logic::is_among),
        kernel("NOT", "", &[Param::Of(Boolean)], Boolean, logic::not),
        kernel("IS NULL", "", &[Param::Any], Boolean, logic::is_null),
        kernel("||", "", &[TEXT, TEXT], Text, texts::concatenate),
        expansion("LIKE", "", &[TEXT, CONSTANT, CONSTANT], |graph, args| patterns::like(graph, args, false)),
        expansion("ILIKE", "", &[TEXT, CONSTANT, CONSTANT], |graph, args| patterns::like(graph, args, true)),
        kernel("->", "", &[TEXT, CONSTANT], Json, |call| json::extract(call, false)),
        kernel("->>", "", &[TEXT, CONSTANT], Unknown, |call| json::extract(call, true)),
        kernel("+ INTERVAL", "", &[TIME, NUMBER, CONSTANT], Timestamp, times::add),

        kernel("beside", "", &[NUMBER, NUMBER], Number, logic::beside),
        kernel("ends with", "", &[TEXT, TEXT], Boolean, |call| texts::test(call, <[u8]>::ends_with)),
        kernel("root of quotient", "", &[NUMBER, NUMBER], Number, |call| call.arithmetic(never, root_of_quotient)),
        kernel("is missing", "", &[TEXT], Boolean, texts::is_missing),
        kernel("only text", "", &[Param::Any], Text, texts::only_text),
        kernel("only UTF-8", "", &[Param::Any], Text, texts::only_utf8),
    ]
};

/// Each function that a query may call by its name, with how the docs write its arguments.
pub fn public_functions() -> impl Iterator<Item = (&'static str, &'static str)> {
    FUNCTIONS.iter().filter(|it| it.is_public()).map(|it| (it.name, it.usage))
}

/// The quick form of an operation that has none.
fn never(_: Small, _: Small) -> Option<Small> {
    None
}

fn size(number: Small, _: Small) -> Option<Small> {
    Some(Small { units: number.units.checked_abs()?, ..number })
}

fn rounded<'a>(call: &Call<'_, 'a>, way: Rounding) -> Result<Vector<'a>> {
    call.arithmetic(
        |number, decimals| way.small(number, decimals),
        |number, decimals| way.any(number, decimals),
    )
}

fn root_of_quotient(a: &Decimal, b: &Decimal) -> exact::Computed {
    Ok((*b != Decimal::default()).then(|| a.root_of(b).into()))
}
