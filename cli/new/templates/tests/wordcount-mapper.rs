#[cfg(test)]
mod tests {
    use tabmill::testing::{TestJob, with_options};

    use super::*;

    #[test]
    fn counts_words() {
        let job = TestJob::new()
            .mapper(with_options::<WordcountMapper>(&["--lowercase"]))
            .reducer(tabmill::combiner(|counts| counts.sum()));
        let outcome = job.run(["To be or", "not to be"]).unwrap();
        assert_eq!(outcome.lines, ["be\t2", "not\t1", "or\t1", "to\t2"]);
    }
}
