//! The choices that Hadoop is free to make.

use std::fmt::{self, Display};
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

/// Something that differs between runs of a job on Hadoop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    /// Where the input is cut into splits.
    Splits,
    /// The order of a key's values.
    ValueOrder,
    /// How often the combiner sees a record.
    CombinerPasses,
    /// Whatever else differs between two runs. If a job may depend on this, nothing is varied.
    Chance,
}

/// One way to run a job.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    /// How many splits each file is cut into, if it has that many lines.
    pub splits: usize,
    /// Whether one more mapper gets no input.
    pub empty_split: bool,
    pub order: ValueOrder,
    pub combining: Combining,
}

/// The order of each key's values.
#[derive(Clone, Copy)]
pub(super) enum ValueOrder {
    AsWritten,
    Reversed,
    Shuffled { seed: u64 },
}

#[derive(Clone, Copy)]
pub(super) enum Combining {
    /// This many passes over each mapper's output.
    Passes(usize),
    /// A pass over each of this many spills of a mapper's output, but for the last.
    Spills(usize),
}

impl Schedule {
    /// What Hadoop does with a small input.
    pub const USUAL: Self = Self { combining: Combining::Passes(1), ..Self::BARE };

    pub const BARE: Self = Self {
        splits: 1,
        empty_split: false,
        order: ValueOrder::AsWritten,
        combining: Combining::Passes(0),
    };

    /// The schedules to compare with this one, each with the factor to blame if it differs.
    pub fn variations(self, varies: impl Fn(Factor) -> bool) -> Vec<(Factor, Self)> {
        let shuffles = (0..6).map(|seed| ValueOrder::Shuffled { seed });
        let orders = [ValueOrder::Reversed].into_iter().chain(shuffles);
        let orders: Vec<_> = orders.map(|order| Self { order, ..self }).collect();
        let mut cuts = [2, 3, 100].map(|splits| Self { splits, ..self }).to_vec();
        cuts.push(Self { empty_split: true, ..self });

        let mut all = vec![(Factor::Chance, self); 2];
        all.extend(orders.into_iter().map(|schedule| (Factor::ValueOrder, schedule)));
        all.extend(cuts.into_iter().map(|schedule| (Factor::Splits, schedule)));
        all.retain(|&(factor, _)| varies(factor));
        if varies(Factor::CombinerPasses) {
            // Each schedule so far has passed without a combiner, so what fails now is its fault.
            let passed: Vec<_> = all.iter().skip(1).map(|&(_, schedule)| schedule).collect();
            let ways =
                [1, 2].map(Combining::Passes).into_iter().chain([2, 3].map(Combining::Spills));
            for schedule in passed {
                all.extend(
                    ways.clone()
                        .map(|combining| (Factor::CombinerPasses, Self { combining, ..schedule })),
                );
            }
        }
        all
    }
}

impl ValueOrder {
    pub fn apply<T>(self, items: &mut [T]) {
        match self {
            Self::AsWritten => {}
            Self::Reversed => items.reverse(),
            Self::Shuffled { seed } => {
                for last in 1..items.len() {
                    let random = FixedState::with_seed(seed).hash_one(last);
                    items.swap(last, random as usize % (last + 1));
                }
            }
        }
    }
}

impl Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.splits {
            1 => f.write_str("each file in one split")?,
            splits => write!(f, "each file in up to {splits} splits")?,
        }
        if self.empty_split {
            f.write_str(" and an empty split besides")?;
        }
        f.write_str(match self.order {
            ValueOrder::AsWritten => ", values as written",
            ValueOrder::Reversed => ", values reversed",
            ValueOrder::Shuffled { .. } => ", values shuffled",
        })?;
        match self.combining {
            Combining::Passes(0) => f.write_str(", no combiner pass"),
            Combining::Passes(1) => f.write_str(", one combiner pass"),
            Combining::Passes(passes) => write!(f, ", {passes} combiner passes"),
            Combining::Spills(spills) => {
                write!(f, ", all but the last of {spills} spills combined")
            }
        }
    }
}
