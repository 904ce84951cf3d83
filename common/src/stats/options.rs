//! The options that say which statistics to compute, and how to print them.

use super::{Stat, StatList};
use crate::rows::Columns;

/// Which statistics to compute, of which columns, by which key.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "options", derive(clap::Args))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StatOptions {
    /// The columns to group by. Without it, all rows go under `total`
    #[cfg_attr(feature = "options", arg(long, value_name = "COLS"))]
    pub key: Option<Columns>,

    /// The columns to compute statistics of
    #[cfg_attr(feature = "options", arg(long, value_name = "COLS"))]
    pub value: Columns,

    /// Any of count sum min max mean variance stddev median pNN distinct missing approx-pNN approx-distinct
    #[cfg_attr(feature = "options", arg(long, value_name = "LIST", default_value_t))]
    pub stats: StatList,
}

/// How finished statistics are rounded and ranked.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "options", derive(clap::Args))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FigureOptions {
    /// Round all but counts to exactly N decimals
    #[cfg_attr(feature = "options", arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1000)))]
    pub decimals: Option<u16>,

    /// Print only the N keys that rank highest, ties by key
    #[cfg_attr(feature = "options", arg(long, value_name = "N"))]
    pub top: Option<usize>,

    /// The statistic of the first value column that --top ranks by [default: the first]
    #[cfg_attr(feature = "options", arg(long, value_name = "STAT", requires = "top"))]
    pub by: Option<Stat>,
}
