#[cfg(test)]
mod tests {
    use tabmill::testing::{TestJob, with_options};

    use super::*;

    #[test]
    fn counts_lines_and_words() {
        let job = TestJob::new().reducer(with_options::<WcReducer>(&["--lines", "--words"]));
        assert_eq!(job.run(["to be or", "not to be"]).unwrap().lines, ["2\t6"]);
    }
}
