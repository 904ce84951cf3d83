#[cfg(test)]
mod tests {
    use tabmill::testing::{TestJob, with_options};

    use super::*;

    #[test]
    fn copies_lines() {
        let job = TestJob::new().mapper(with_options::<CatMapper>(&[]));
        assert_eq!(job.run(["one\r", "", "two"]).unwrap().lines, ["one", "", "two"]);
    }
}
