#[cfg(test)]
mod tests {
    use tabmill::testing::{TestJob, with_options};

    use super::*;

    #[test]
    fn partials_add_up() {
        let finish = tabmill::reducer(|key, partials, out| {
            let mut summarizer = tabmill::stats::Summarizer::new(None, false, Default::default());
            out.pair(key, summarizer.summarize(partials)?.figures(None))
        });
        let job = TestJob::new()
            .mapper(with_options::<StatsMapper>(&["--key=1", "--value=2", "--stats=count,mean"]))
            .reducer(finish);
        let outcome = job.run(["JFK,1089", "LGA,762", "JFK,2475"]).unwrap();
        assert_eq!(outcome.lines, ["JFK\t2\t1782", "LGA\t1\t762"]);
    }
}
