//! A summary's finished statistics.

use super::StatList;
use super::column::Column;
use super::list::Kind;
use crate::number::Precision;
use crate::{Decimal, Emit, Fields, Result};

/// The statistics of one key, which are emitted as tab-separated fields.
pub struct Figures(Vec<Option<Figure>>);

struct Figure {
    value: Decimal,
    decimals: Option<usize>,
}

impl Figures {
    /// Mean, variance and standard deviation keep as many digits as a float holds for certain.
    pub(super) const PRECISION: Precision = Precision::Digits(15);

    pub(super) fn new(columns: &[Column], stats: &StatList, decimals: Option<usize>) -> Self {
        let precision = decimals.map_or(Self::PRECISION, Precision::Decimals);
        let figures = columns.iter().flat_map(|column| {
            let moments = column.moments();
            stats.iter().map(move |stat| {
                let is_count = matches!(
                    stat.kind,
                    Kind::Count | Kind::Missing | Kind::Distinct | Kind::ApproxDistinct
                );
                let value = column.statistic(&stat.kind, &moments, precision)?;
                Some(Figure { value, decimals: decimals.filter(|_| !is_count) })
            })
        });
        Self(figures.collect())
    }
}

impl Emit for Figure {
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        match self.decimals {
            Some(decimals) => self.value.fixed(decimals).emit(fields),
            None => self.value.emit(fields),
        }
    }
}

impl Emit for Figures {
    fn emit(&self, fields: &mut Fields) -> Result<()> {
        fields.join(&self.0)
    }
}
