//! Cuts each user's clicks into sessions, which end at a pause.
//!
//! Reads `user TAB seconds TAB page`, and prints `user TAB start TAB end TAB clicks`.

use std::process::ExitCode;

use tabmill::{Key, Output, Result, Task, Text, Values, mapper, reducer};

fn map(line: Text, out: &mut Output) -> Result<()> {
    let [user, time, page] = line.fields()?;
    out.pair(user, (time.parse::<u64>()?, page))
}

fn reduce(user: Key, clicks: &mut Values, out: &mut Output) -> Result<()> {
    let gap = out.job().parsed_option("gap")?.unwrap_or(1800);
    let mut session = None;
    while let Some(click) = clicks.next()? {
        let [time, _page] = click.fields()?;
        let time: u64 = time.parse()?;
        if let Some(ended) = session.take_if(|&mut (_, end, _)| time - end > gap) {
            out.pair(user, ended)?;
        }
        let (start, _, count) = session.unwrap_or((time, time, 0_u64));
        session = Some((start, time, count + 1));
    }
    out.pair(user, session)
}

/// Without `sort_by`, a user's clicks would come in any order. The time is field 2, and a number.
fn in_time_order() -> impl Task + Clone {
    reducer(reduce).sort_by("2n").option("--gap SECONDS", "The longest pause [default: 1800]")
}

fn main() -> ExitCode {
    tabmill::map_reduce(mapper(map), in_time_order())
}

#[cfg(test)]
mod tests {
    use tabmill::testing::TestJob;

    use super::*;

    #[test]
    fn a_pause_ends_a_session() {
        let job = TestJob::new().mapper(mapper(map)).reducer(in_time_order()).args(["--gap", "60"]);
        let clicks = ["ann\t100\t/cart", "bo\t7\t/", "ann\t900\t/", "ann\t95\t/"];
        let outcome = job.run(clicks).unwrap();
        assert_eq!(outcome.lines, ["ann\t95\t100\t2", "ann\t900\t900\t1", "bo\t7\t7\t1"]);
    }
}
