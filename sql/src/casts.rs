//! The types that `CAST` names.

use sqlparser::ast::{DataType, ExactNumberInfo};
use tabmill_query::Type;
use tabmill_query::algebra::{Expr, Graph, Typed};

/// Those of a `DECIMAL` that names none, as in DuckDB.
const USUAL_DECIMALS: u64 = 3;

/// Numbers are exact, so a type of numbers says only where they are rounded.
pub fn cast(value: Expr, to: &DataType, lenient: bool, graph: &mut Graph) -> Typed {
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
            ExactNumberInfo::None => (Type::Number, Some(USUAL_DECIMALS)),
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
