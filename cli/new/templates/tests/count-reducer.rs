#[cfg(test)]
mod tests {
    use tabmill::testing::{TestJob, with_options};

    use super::*;

    #[test]
    fn ranks_totals() {
        let job = TestJob::new()
            .combiner(with_options::<CountReducer>(&[]))
            .reducer(with_options::<CountReducer>(&["--top=2"]));
        let outcome = job.run(["pears\t2", "figs\t1", "apples\t3", "pears\t5"]).unwrap();
        assert_eq!(outcome.lines, ["pears\t7", "apples\t3"]);
    }
}
