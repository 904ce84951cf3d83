//! Builds expressions whose types fit, and computes at once those that need no row.

use tabmill::rows::{Number, NumberFormat};

use super::frame::Evaluator;
use super::functions::{Body, FUNCTIONS, Param};
use super::graph::{Expr, Graph, Node, Op};
use crate::value::record::{self, Direction};
use crate::value::{Numbers, Strings, Type, Vector};

/// An expression, or why there can be none.
pub type Typed<T = Expr> = Result<T, String>;

/// The most bytes of a constant, which aliases could double again and again.
const LONGEST_CONSTANT: usize = 1 << 20;

impl Graph {
    fn constant(&mut self, value: &Vector<'_>, ty: Type) -> Expr {
        let mut record = Vec::new();
        record::write(value, 0, Direction::default(), &mut record);
        self.add(Op::Constant(record), [], ty)
    }

    /// A constant NULL.
    pub fn null(&mut self, ty: Type) -> Expr {
        self.constant(&Vector::nulls(ty, 1), ty)
    }

    /// A constant number.
    pub fn number(&mut self, number: impl Into<Number>) -> Expr {
        self.constant(&Numbers::repeat(Some(number.into()), 1).into(), Type::Number)
    }

    /// A constant `true` or `false`.
    pub fn truth(&mut self, truth: bool) -> Expr {
        self.constant(&Numbers::of_wholes(1, |_| Some(truth.into())).into(), Type::Boolean)
    }

    /// A constant text.
    pub fn text(&mut self, text: &str) -> Expr {
        self.constant(&Strings::repeat(text.as_bytes(), 1).into(), Type::Text)
    }

    /// The one value of `expr`, if it is a constant.
    pub(crate) fn value(&self, expr: Expr) -> Option<Vector<'static>> {
        match &self[expr].op {
            Op::Constant(record) => Some(record::repeated(record, self[expr].ty, 1)),
            _ => None,
        }
    }

    /// The value of `expr`, if it is a constant number.
    pub fn as_number(&self, expr: Expr) -> Option<Number> {
        self.value(expr).filter(|_| self[expr].ty == Type::Number)?.numbers().get(0)
    }

    /// The value of `expr`, if it is a constant text.
    pub fn as_text(&self, expr: Expr) -> Option<String> {
        let value = self.value(expr).filter(|_| self[expr].ty.is_text())?;
        Some(value.strings().at(0).to_string())
    }

    /// Whether `expr` needs no row.
    pub fn is_constant(&self, expr: Expr) -> bool {
        matches!(self[expr].op, Op::Constant(_))
    }

    /// Whether `expr` is a constant other than NULL.
    pub fn is_present(&self, expr: Expr) -> bool {
        matches!(&self[expr].op, Op::Constant(record) if record.len() > 1)
    }

    fn is_null(&self, expr: Expr) -> bool {
        self.is_constant(expr) && !self.is_present(expr)
    }

    /// Adds a node, or its value if its arguments are constants. Either way a call is tried, so
    /// that a bad pattern or unit is refused before any row is read.
    fn add_or_compute(&mut self, op: Op, args: Vec<Expr>, ty: Type) -> Typed {
        let (mut trial, mut inputs) = (Self::default(), Vec::new());
        let mut stand_in = |&arg: &Expr| match &self[arg] {
            Node { op: constant @ Op::Constant(_), ty, .. } => trial.add(constant.clone(), [], *ty),
            &Node { ty, .. } => {
                let boundary = trial.new_boundary();
                let input = trial.add(Op::RowNumber(boundary), [], ty);
                inputs.push((input, Vector::nulls(ty, 1)));
                input
            }
        };
        let stand_ins: Vec<_> = args.iter().map(&mut stand_in).collect();
        let (is_constant, expr) = (inputs.is_empty(), trial.add(op.clone(), stand_ins, ty));
        let evaluator = Evaluator::new(&trial, NumberFormat::default());
        let value = evaluator.frame(1, inputs).value(expr).clone();
        match evaluator.take_faults().first() {
            Some((_, error)) => Err(error.to_string()),
            None if ty.is_text() && value.strings().at(0).len() > LONGEST_CONSTANT => {
                Err(format!("this text passes the limit of {} MiB", LONGEST_CONSTANT >> 20))
            }
            None if is_constant => Ok(self.constant(&value, ty)),
            None => Ok(self.add(op, args, ty)),
        }
    }

    /// `CAST`, or if `lenient`, `TRY_CAST`.
    pub fn cast(&mut self, expr: Expr, to: Type, lenient: bool) -> Typed {
        let from = self[expr].ty;
        if !from.is_text() && !to.is_text() && from.is_time() != to.is_time() {
            return Err(format!(
                "a {from} cannot become a {to}; epoch and to_timestamp convert by seconds"
            ));
        }
        let order = self.field(expr).map_or_default(|(_, order)| order);
        self.add_or_compute(Op::Cast { order, lenient }, vec![expr], to)
    }

    /// Has each cast of a table's column start from the column's text. That is how a cast keeps a
    /// value from contradicting the column's type.
    pub(crate) fn cast_from_text(&mut self) {
        self.alter(|graph, expr| {
            let node =
                Some(graph[expr].clone()).filter(|node| matches!(node.op, Op::Cast { .. }))?;
            let from = graph[node.args[0]].ty;
            let is_reread = node.ty.is_text() || node.ty == from || node.ty.is_time();
            Some(Node { args: vec![graph.as_written(node.args[0]).filter(|_| is_reread)?], ..node })
        });
    }

    fn as_written(&mut self, expr: Expr) -> Option<Expr> {
        match self[expr].op.clone() {
            field @ Op::Field { .. } => Some(self.add(field, [], Type::Text)),
            joined @ Op::Joined(_) => {
                self.as_written(self[expr].args[0]).map(|text| self.wrap(joined, text))
            }
            _ => None,
        }
    }

    /// `expr` where a value of type `to` is wanted.
    pub fn coerce(&mut self, expr: Expr, to: Type) -> Typed {
        match (self[expr].ty, to) {
            (from, _) if from == to => Ok(expr),
            _ if self.is_null(expr) => Ok(self.null(to)),
            (Type::Date, Type::Timestamp) | (Type::Boolean, Type::Number) => {
                self.add_or_compute(Op::Same, vec![expr], to)
            }
            (from, _) if from.is_text() && to.is_text() => {
                self.add_or_compute(Op::Same, vec![expr], to)
            }
            (Type::Unknown | Type::Json, _) | (_, Type::Text) | (Type::Number, Type::Boolean) => {
                self.cast(expr, to, false)
            }
            (Type::Text, _) if self.is_constant(expr) => self.cast(expr, to, false),
            (from, _) => Err(self.misfit(expr, from, to)),
        }
    }

    fn misfit(&self, expr: Expr, from: Type, to: Type) -> String {
        let remedy = match from {
            Type::Text if to.is_time() => {
                "convert it with strptime, or with CAST(… AS TIMESTAMP)".into()
            }
            Type::Text => {
                format!("convert it with CAST(… AS {0}), or TRY_CAST(… AS {0})", to.in_sql())
            }
            _ if to.is_time() => "convert it with to_timestamp or strptime".into(),
            _ if to == Type::Boolean => "compare it, or test it with IS NOT NULL".into(),
            _ => "epoch gives its seconds, date_diff a difference, and + INTERVAL a later time"
                .into(),
        };
        format!("{} is of type {from}, where a {to} is needed; {remedy}", self.label(expr))
    }

    /// Brings `exprs` to the one type that suits them all. A quoted constant suits any.
    fn unify(&mut self, exprs: &[Expr]) -> Typed<Vec<Expr>> {
        let ty = self.common_type(exprs)?;
        exprs.iter().map(|&expr| self.coerce(expr, ty)).collect()
    }

    /// Brings values that are only compared to one type, which cuts off no time of day.
    pub fn comparable(&mut self, exprs: &[Expr]) -> Typed<Vec<Expr>> {
        let ty = self.common_type(exprs)?;
        let ty = if ty.is_time() { Type::Timestamp } else { ty };
        exprs.iter().map(|&expr| self.coerce(expr, ty)).collect()
    }

    fn common_type(&self, exprs: &[Expr]) -> Typed<Type> {
        let is_open = |expr: Expr| {
            self[expr].ty == Type::Unknown || self[expr].ty == Type::Text && self.is_constant(expr)
        };
        let mut firm = exprs.iter().copied().filter(|&expr| !is_open(expr) && !self.is_null(expr));
        let Some(first) = firm.next() else {
            let present =
                exprs.iter().filter(|&&expr| !self.is_null(expr)).map(|&expr| self[expr].ty);
            let is_unknown = |ty: &Type| *ty == Type::Unknown;
            let typed_null = exprs.iter().map(|&expr| self[expr].ty).min_by_key(is_unknown);
            return Ok(present.max_by_key(is_unknown).or(typed_null).unwrap_or(Type::Unknown));
        };
        firm.try_fold(self[first].ty, |so_far, next| match (so_far, self[next].ty) {
            (a, b) if a == b => Ok(a),
            (a, b) if a.is_text() && b.is_text() => Ok(Type::Text),
            (a, b) if a.is_time() && b.is_time() => Ok(Type::Timestamp),
            (Type::Number, Type::Boolean) | (Type::Boolean, Type::Number) => Ok(Type::Number),
            (Type::Json, other) | (other, Type::Json) => Ok(other),
            (a, b) => {
                let remedy = match a.is_text() || b.is_text() {
                    true => "put a constant in quotes, or convert one with CAST",
                    false => "write a time as '2024-01-31', or take a number from it, as year does",
                };
                let (one, other) =
                    (self.label(first), self.label(next).replace("this", "the other"));
                Err(format!("{one} is of type {a} and {other} of type {b}; {remedy}"))
            }
        })
    }

    /// `expr` where its order matters. Text of an unknown type must then be nothing else.
    pub fn ordered(&mut self, expr: Expr) -> Typed {
        match self[expr].ty {
            Type::Unknown if self.is_constant(expr) => self.coerce(expr, Type::Text),
            Type::Unknown => self.call("only text", &[expr]),
            _ => Ok(expr),
        }
    }

    /// Calls a [public function](super::public_functions), or an operator by its spelling in SQL;
    /// `>` and `>=` are written the other way round. Panics if there is none of that name.
    pub fn call(&mut self, name: &str, args: &[Expr]) -> Typed {
        let index =
            FUNCTIONS.iter().position(|it| it.name == name).expect("the name is in the table");
        let function = &FUNCTIONS[index];
        if !function.arity().contains(&args.len()) {
            return Err(format!("{name} is called as {}", function.signature()));
        }
        let mut args = match function.params[0] {
            Param::Alike => self.unify(args)?,
            Param::Compared => self.comparable(args)?,
            Param::Ordered => self
                .comparable(args)?
                .into_iter()
                .map(|arg| self.ordered(arg))
                .collect::<Typed<_>>()?,
            _ => args.to_vec(),
        };
        for (arg, param) in args.iter_mut().zip(function.params) {
            *arg = match *param {
                Param::Of(ty) => self.coerce(*arg, ty)?,
                Param::Constant if self.is_present(*arg) => self.coerce(*arg, Type::Text)?,
                Param::Constant if function.is_public() => {
                    return Err(format!("{name} takes a constant there: {}", function.signature()));
                }
                Param::Constant => return Err(format!("{name} takes a constant after it")),
                _ => *arg,
            };
        }
        match function.body {
            Body::Expansion(expand) => expand(self, &args),
            Body::Kernel(ty, _) => {
                let args = self.guard_encoding(args)?;
                self.add_or_compute(Op::Call(index), args, ty)
            }
        }
    }

    /// Text in another encoding would silently fail to match a constant that is not ASCII.
    fn guard_encoding(&mut self, args: Vec<Expr>) -> Typed<Vec<Expr>> {
        let is_foreign = |&arg: &Expr| self.as_text(arg).is_some_and(|text| !text.is_ascii());
        if args.len() < 2 || !args.iter().any(is_foreign) {
            return Ok(args);
        }
        args.into_iter().map(|arg| self.utf8(arg)).collect()
    }

    /// `expr`, which if it is text must be UTF-8.
    pub fn utf8(&mut self, expr: Expr) -> Typed {
        if self[expr].ty.is_text() { self.call("only UTF-8", &[expr]) } else { Ok(expr) }
    }

    /// `CASE`: the result of the first branch whose condition is true, or else `otherwise`.
    pub fn case(&mut self, branches: &[(Expr, Expr)], otherwise: Option<Expr>) -> Typed {
        let otherwise = otherwise.unwrap_or_else(|| self.null(Type::Unknown));
        let results: Vec<_> =
            branches.iter().map(|&(_, result)| result).chain([otherwise]).collect();
        let (results, mut args) = (self.unify(&results)?, Vec::new());
        for (&(condition, _), &result) in branches.iter().zip(&results) {
            args.extend([self.coerce(condition, Type::Boolean)?, result]);
        }
        args.push(results[branches.len()]);
        self.add_or_compute(Op::Case, args, self[results[0]].ty)
    }

    /// [`Op::And`] or [`Op::Or`] of one term or more.
    pub fn junction(&mut self, op: Op, terms: &[Expr]) -> Typed {
        let mut args = Vec::new();
        for &term in terms {
            let term = self.coerce(term, Type::Boolean)?;
            args.extend(if self[term].op == op { self[term].args.clone() } else { vec![term] });
        }
        let mut seen = std::collections::HashSet::new();
        args.retain(|&term| seen.insert(term));
        if let [only] = args[..] { Ok(only) } else { self.add_or_compute(op, args, Type::Boolean) }
    }

    /// The conditions that must all hold for `condition` to.
    pub fn conjuncts(&self, condition: Expr) -> Vec<Expr> {
        if self[condition].op == Op::And { self[condition].args.clone() } else { vec![condition] }
    }

    /// The function that `expr` calls, and its arguments.
    pub fn called(&self, expr: Expr) -> Option<(&'static str, &[Expr])> {
        match self[expr].op {
            Op::Call(function) => Some((FUNCTIONS[function].name, &self[expr].args)),
            _ => None,
        }
    }

    /// `expr IS NOT NULL`.
    pub fn is_not_null(&mut self, expr: Expr) -> Typed {
        let is_null = self.call("IS NULL", &[expr])?;
        self.call("NOT", &[is_null])
    }
}
