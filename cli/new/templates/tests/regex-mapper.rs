#[cfg(test)]
mod tests {
    use tabmill::testing::{TestJob, with_options};

    use super::*;

    #[test]
    fn counts_matches() {
        let job = TestJob::new()
            .mapper(with_options::<RegexMapper>(&["[0-9]+"]))
            .reducer(tabmill::combiner(|counts| counts.sum()));
        let outcome = job.run(["404 and 200", "none", "404"]).unwrap();
        assert_eq!(outcome.lines, ["200\t1", "404\t2"]);
    }
}
