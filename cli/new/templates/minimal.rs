//! Counts the words of each length.

use std::process::ExitCode;

use tabmill::{Key, Output, Result, Text, Values, mapper, reducer};

fn map(line: Text, out: &mut Output) -> Result<()> {
    for word in line.words() {
        out.pair(word.to_str()?.chars().count(), 1)?;
    }
    Ok(())
}

fn reduce(length: Key, counts: &mut Values, out: &mut Output) -> Result<()> {
    out.pair(length, counts.sum()?)
}

fn main() -> ExitCode {
    tabmill::map_reduce(mapper(map), reducer(reduce))
}

#[cfg(test)]
mod tests {
    use tabmill::testing::TestJob;

    use super::*;

    #[test]
    fn counts_lengths() {
        let job = TestJob::new().mapper(mapper(map)).reducer(reducer(reduce));
        let outcome = job.run(["to be or", "not to be"]).unwrap();
        assert_eq!(outcome.lines, ["2\t5", "3\t1"]);
    }
}
