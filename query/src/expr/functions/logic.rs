//! Comparisons, truths and NULL.

use std::cmp::Ordering;

use tabmill::Result;
use tabmill::engine::{self, KeyTable};
use tabmill::rows::Small;

use crate::expr::call::Call;
use crate::expr::graph::{Expr, Graph, Op};
use crate::expr::typing::Typed;
use crate::value::arithmetic::aligned;
use crate::value::record::{self, Direction};
use crate::value::{Numbers, Vector};

#[inline]
pub fn compare<'a>(call: &Call<'_, 'a>, holds: impl Fn(Ordering) -> bool) -> Result<Vector<'a>> {
    let (Vector::Numbers(a), Vector::Numbers(b)) = (call.value(0), call.value(1)) else {
        let (a, b) = (call.strings(0), call.strings(1));
        return call.wholes(|row| Ok(holds(a.at(row).cmp(&b.at(row)))));
    };
    if let Some(mut truths) = a.zip_units(b, false, |a, b| holds(a.cmp(&b)).into()) {
        truths.plain.scales.fill(0);
        return Ok(truths.into());
    }
    let truth = |order| Small { units: holds(order).into(), scale: 0 };
    let mut truths = a.zip(b, |a, b| aligned(a, b).map(|(a, b, _)| truth(a.cmp(&b))));
    truths
        .mend_gaps(|row| Some(tabmill::rows::Number::Small(truth(a.get(row)?.cmp(&b.get(row)?)))));
    Ok(truths.into())
}

pub fn equal<'a>(call: &Call<'_, 'a>, wanted: bool) -> Result<Vector<'a>> {
    match (call.value(0), call.value(1)) {
        (Vector::Strings(a), Vector::Strings(b)) => {
            call.wholes(|row| Ok(engine::are_equal(a.at(row), b.at(row)) == wanted))
        }
        _ => compare(call, |order| order.is_eq() == wanted),
    }
}

/// Whether the first argument is one of the others, which are constants and not NULL.
pub fn is_among<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let members = call.prepared(|| {
        let mut members = KeyTable::new(usize::MAX);
        call.records(1).for_each(|record| _ = members.number(engine::text(record)));
        Ok(members)
    })?;
    let (values, mut record) = (call.value(0), Vec::new());
    call.wholes(|row| {
        record.clear();
        record::write(values, row, Direction::default(), &mut record);
        Ok(members.get(engine::padded(&mut record)).is_some())
    })
}

pub fn not<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let truths = call.numbers(0);
    Ok(Numbers::of_wholes(call.len(), |row| Some(1 - truths.whole(row)?)).into())
}

pub fn is_null<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let mut marks = vec![false; call.len()];
    call.value(0).mark_nulls(&mut marks);
    Ok(Numbers::of_wholes(call.len(), |row| Some(marks[row].into())).into())
}

/// The first number, where there is a second.
pub fn beside<'a>(call: &Call<'_, 'a>) -> Result<Vector<'a>> {
    let (mut first, second) = (call.numbers(0).clone(), call.numbers(1));
    second.plain.gaps().filter(|&row| second.is_null(row)).for_each(|row| first.set(row, None));
    Ok(first.into())
}

pub fn coalesce(graph: &mut Graph, args: &[Expr]) -> Typed {
    let branches = args[..args.len() - 1].iter().map(|&arg| Ok((graph.is_not_null(arg)?, arg)));
    let branches = branches.collect::<Typed<Vec<_>>>()?;
    graph.case(&branches, args.last().copied())
}

pub fn nullif(graph: &mut Graph, args: &[Expr]) -> Typed {
    let branch = (graph.call("=", args)?, graph.null(graph[args[0]].ty));
    graph.case(&[branch], Some(args[0]))
}

/// The least or the greatest of the values that are not NULL.
pub fn extreme(graph: &mut Graph, args: &[Expr], greatest: bool) -> Typed {
    if let [only] = *args {
        return Ok(only);
    }
    // By halves, so that many arguments make no deep expression.
    let (left, right) = args.split_at(args.len() / 2);
    let (a, b) = (extreme(graph, left, greatest)?, extreme(graph, right, greatest)?);
    let beats = graph.call("<", &if greatest { [a, b] } else { [b, a] })?;
    let terms = [graph.call("IS NULL", &[a])?, beats];
    let branch = (graph.junction(Op::Or, &terms)?, b);
    graph.case(&[branch], Some(a))
}
