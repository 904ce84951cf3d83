//! The mean of each key's whole numbers, as the `Aggregate` of `docs/writing-a-task.md`.

use std::process::ExitCode;

use tabmill::{Aggregate, Partials, Result, Text, aggregator, reducer};

#[derive(Clone, Default)]
struct Mean {
    sum: i128,
    count: u64,
}

impl Aggregate for Mean {
    type Item<'a> = i64;

    fn add(&mut self, item: i64) -> Result<()> {
        self.merge(Self { sum: item.into(), count: 1 })
    }

    fn merge(&mut self, other: Self) -> Result<()> {
        self.sum += other.sum;
        self.count += other.count;
        Ok(())
    }

    fn write_partial(self, partials: &mut Partials) -> Result<()> {
        partials.write((self.sum, self.count))
    }

    fn read_partial(&self, partial: Text) -> Result<Self> {
        let [sum, count] = partial.fields()?;
        Ok(Self { sum: sum.parse()?, count: count.parse()? })
    }
}

fn main() -> ExitCode {
    tabmill::map_reduce(
        aggregator(Mean::default(), |line, tally, out| {
            let [key, number] = line.fields()?;
            tally.add(key, number.parse()?, out)
        }),
        reducer(|key, partials, out| {
            let Mean { sum, count } = partials.merge_into(Mean::default())?;
            out.pair(key, sum as f64 / count as f64)
        }),
    )
}
