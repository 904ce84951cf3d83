#[cfg(test)]
mod tests {
    use tabmill::testing::{TestJob, with_options};

    use super::*;

    #[test]
    fn counts_namespaces() {
        let job = TestJob::new()
            .mapper(with_options::<NamespaceMapper>(&[]))
            .reducer(tabmill::combiner(|counts| counts.sum()));
        let outcome = job.run(["using System;", "// using Old;", "global using System;"]).unwrap();
        assert_eq!(outcome.lines, ["System\t2"]);
    }
}
