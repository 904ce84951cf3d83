//! How Java prints numbers.

use std::fmt::{Debug, UpperExp};

/// What `Double.toString` and `Float.toString` print, since Java 19.
pub fn format_float<F: Copy + Debug + UpperExp + Into<f64>>(number: F) -> String {
    let wide: f64 = number.into();
    if wide.is_infinite() {
        return wide.to_string().replace("inf", "Infinity");
    }
    if wide == 0.0 || wide.is_nan() || (1e-3..1e7).contains(&wide.abs()) {
        return format!("{number:?}");
    }
    match format!("{number:E}") {
        text if text.contains('.') => text,
        text => text.replace('E', ".0E"),
    }
}
