#[cfg(test)]
mod tests {
    use tabmill::testing::{TestJob, with_options};

    use super::*;

    #[test]
    fn counts_rows_by_key() {
        // Only a file's first split sees the header, so the others need --columns.
        let options = ["--header", "--columns=origin,distance", "--key=origin"];
        let job = TestJob::new()
            .mapper(with_options::<FieldMapper>(&options))
            .reducer(tabmill::combiner(|counts| counts.sum()));
        let outcome = job.run(["origin,distance", "JFK,1089", "LGA,762", "JFK,2475"]).unwrap();
        assert_eq!(outcome.lines, ["JFK\t2", "LGA\t1"]);
    }
}
