#[cfg(test)]
mod tests {
    use tabmill::testing::{TestJob, with_options};

    use super::*;

    #[test]
    fn sums_exactly() {
        let job = TestJob::new()
            .combiner(with_options::<StatsReducer>(&["--stats=sum,mean", "--combiner"]))
            .reducer(with_options::<StatsReducer>(&["--stats=sum,mean"]));
        let outcome = job.run(["a\t0.1", "b\t5", "a\t0.2", "a\t0.3"]).unwrap();
        assert_eq!(outcome.lines, ["a\t0.6\t0.2", "b\t5\t5"]);
    }
}
