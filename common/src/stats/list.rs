//! The statistics by name, and what each needs to be kept.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::Text;
use crate::number::{Decimal, Number};

/// One statistic, as `--stats` names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stat {
    name: String,
    pub(super) kind: StatKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum StatKind {
    Count,
    Missing,
    Sum,
    Min,
    Max,
    Mean,
    Variance,
    Stddev,
    Distinct,
    ApproxDistinct,
    /// With its rank, from 0 to 1.
    Quantile(Decimal),
    ApproxQuantile(Decimal),
}

impl StatKind {
    pub fn is_count(&self) -> bool {
        matches!(self, Self::Count | Self::Missing | Self::Distinct | Self::ApproxDistinct)
    }

    /// The rank of an exact quantile or, if asked for, of an approximate one.
    pub fn rank(&self, approximate: bool) -> Option<&Decimal> {
        match (self, approximate) {
            (Self::Quantile(rank), false) | (Self::ApproxQuantile(rank), true) => Some(rank),
            _ => None,
        }
    }
}

/// The parts of a summary that some statistics are computed from, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Needs(u8);

impl Needs {
    /// The sum, minimum and maximum, which cost so little that they go together.
    pub const NUMBERS: Self = Self(1);
    pub const SQUARES: Self = Self(2);
    pub const VALUES: Self = Self(4);
    pub const QUANTILE_SKETCH: Self = Self(8);
    pub const DISTINCT_SKETCH: Self = Self(16);

    #[inline]
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn has_sketch(self) -> bool {
        self.has(Self::QUANTILE_SKETCH) || self.has(Self::DISTINCT_SKETCH)
    }

    /// Whether `7.1` and `7.10` may have to count as two values, as they do among texts.
    #[inline]
    pub fn tells_spellings_apart(self) -> bool {
        !self.has(Self::NUMBERS) && self != Self::default()
    }

    fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Stat {
    pub(super) fn needs(&self) -> Needs {
        match self.kind {
            StatKind::Count | StatKind::Missing => Needs::default(),
            StatKind::Sum | StatKind::Min | StatKind::Max | StatKind::Mean => Needs::NUMBERS,
            StatKind::Variance | StatKind::Stddev => Needs::NUMBERS.and(Needs::SQUARES),
            StatKind::Quantile(_) => Needs::NUMBERS.and(Needs::VALUES),
            StatKind::ApproxQuantile(_) => Needs::NUMBERS.and(Needs::QUANTILE_SKETCH),
            StatKind::Distinct => Needs::VALUES,
            StatKind::ApproxDistinct => Needs::DISTINCT_SKETCH,
        }
    }
}

impl FromStr for Stat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.trim().to_ascii_lowercase();
        let kind = match &*name {
            "count" => Some(StatKind::Count),
            "missing" => Some(StatKind::Missing),
            "sum" => Some(StatKind::Sum),
            "min" => Some(StatKind::Min),
            "max" => Some(StatKind::Max),
            "mean" => Some(StatKind::Mean),
            "variance" => Some(StatKind::Variance),
            "stddev" => Some(StatKind::Stddev),
            "distinct" => Some(StatKind::Distinct),
            "approx-distinct" => Some(StatKind::ApproxDistinct),
            _ => match name.strip_prefix("approx-") {
                Some(quantile) => rank(quantile).map(StatKind::ApproxQuantile),
                None => rank(&name).map(StatKind::Quantile),
            },
        };
        let known = "count, sum, min, max, mean, variance, stddev, median, p0 to p100, distinct, missing, approx-pNN, approx-distinct";
        Ok(Self {
            kind: kind
                .ok_or_else(|| format!("{name:?} is not a statistic; choose from {known}"))?,
            name,
        })
    }
}

fn rank(name: &str) -> Option<Decimal> {
    let percent = if name == "median" { "50" } else { name.strip_prefix('p')? };
    let is_plain =
        percent.len() < 20 && percent.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let percent = Number::parse_own(Text::new(percent.as_bytes())).filter(|_| is_plain)?;
    Some(&Decimal::from(&percent) * &Decimal::new(1, 2)).filter(|rank| *rank <= Decimal::new(1, 0))
}

impl std::hash::Hash for Stat {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Display for Stat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// Statistics in the order in which they are printed. The default is `count,sum,min,max,mean`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatList(Vec<Stat>);

impl StatList {
    /// Each statistic in turn.
    pub fn iter(&self) -> impl Iterator<Item = &Stat> + Clone {
        self.0.iter()
    }

    /// The same statistics, and `more`.
    #[must_use]
    pub fn and(mut self, more: Option<Stat>) -> Self {
        self.0.extend(more);
        self
    }

    pub(super) fn has_extremes(&self) -> bool {
        self.iter().any(|stat| matches!(stat.kind, StatKind::Min | StatKind::Max))
    }

    pub(super) fn needs(&self) -> Needs {
        self.iter().map(Stat::needs).fold(Needs::default(), Needs::and)
    }
}

impl From<Stat> for StatList {
    fn from(stat: Stat) -> Self {
        Self(vec![stat])
    }
}

impl Default for StatList {
    fn default() -> Self {
        "count,sum,min,max,mean".parse().expect("these are statistics")
    }
}

impl FromStr for StatList {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        list.split(',').map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Display for StatList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().map(|stat| &*stat.name).collect::<Vec<_>>().join(",").fmt(f)
    }
}
