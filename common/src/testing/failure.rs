//! Why a job failed its test.

use std::fmt::{self, Display};

use bstr::BStr;

use super::schedule::{Factor, Schedule};
use crate::Text;

impl Factor {
    fn name_and_remedy(self) -> (&'static str, &'static str) {
        match self {
            Self::Splits => (
                "where the input is split",
                "a mapper sees only some of the lines, so leave totals, headers and neighbours to the reducer",
            ),
            Self::ValueOrder => (
                "the order of a key's values",
                "declare the reducer's `sort_by` or break ties, and add whole numbers rather than floats",
            ),
            Self::CombinerPasses => (
                "how often the combiner runs",
                "a combiner must write what the mapper might have: a sum and a count, say, not a mean",
            ),
            Self::Chance => (
                "chance, since two identical runs differ",
                "look for a HashMap's order, the clock, random numbers or shared state",
            ),
        }
    }
}

/// A task failed, or the job's answer changed with something that Hadoop leaves open.
pub struct Failure {
    factor: Option<Factor>,
    message: String,
}

impl Failure {
    /// What the answer depends on. `None` if the job fails even when nothing is varied.
    pub fn depends_on(&self) -> Option<Factor> {
        self.factor
    }

    pub(super) fn new(message: impl Display) -> Self {
        Self { factor: None, message: message.to_string() }
    }

    pub(super) fn varies(factor: Factor, schedule: Schedule, difference: impl Display) -> Self {
        let (name, remedy) = factor.name_and_remedy();
        let message = format!(
            "the job's answer depends on {name}\n  with {schedule}:\n  {difference}\n  remedy: {remedy}"
        );
        Self { factor: Some(factor), message }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// The message, since this is what `unwrap` shows.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

pub(super) fn first_difference(expected: &[Text<'_>], found: &[Text<'_>]) -> Option<String> {
    let at = (0..expected.len().max(found.len())).find(|&at| expected.get(at) != found.get(at))?;
    let [expected, found] = [expected, found].map(|lines| match lines.get(at) {
        Some(line) => format!("{:?}", BStr::new(line)),
        None => "the end of the output".to_owned(),
    });
    Some(format!("found {found} in place of {expected}"))
}
