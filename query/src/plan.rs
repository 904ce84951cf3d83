//! A query as its tasks get it, on this machine or another.

use serde::{Deserialize, Serialize};
use tabmill::{Error, Result};

use crate::{Query, Recoder};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// All that the tasks of a job are told.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QueryPlan {
    /// What they compute.
    pub query: Query,
    /// The memory of each, where they do not share the job's.
    pub task_memory: Option<usize>,
    /// Whether each key's records are sure to reach a reducer together.
    pub trust_order: bool,
    /// What they write.
    pub writes: Writing,
}

/// What a job's last tasks write.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Writing {
    /// Lines of tab-separated fields.
    Lines,
    /// Those lines in another format.
    Recoded(Recoder),
    /// Partials, below this line.
    Partials(String),
}

impl Writing {
    /// What a part file starts with, unless it is empty.
    pub fn header(&self) -> Vec<u8> {
        match self {
            Self::Lines => Vec::new(),
            Self::Recoded(recoder) => recoder.header(),
            Self::Partials(header) => format!("{header}\n").into(),
        }
    }
}

/// A plan's file. Only the release that wrote it may read it: another could miss an option.
#[derive(Serialize, Deserialize)]
struct Versioned<P> {
    version: String,
    plan: P,
}

impl QueryPlan {
    /// The plan as the text of a file.
    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string(&Versioned { version: VERSION.into(), plan: self })?)
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    pub fn from_json(json: &str) -> Result<Self> {
        let unreadable = |cause| Error::fatal(format!("cannot read the plan: {cause}"));
        let Versioned { version, plan } = serde_json::from_str(json).map_err(unreadable)?;
        if version != VERSION {
            return Err(Error::fatal(format!(
                "tabmill {version} planned this job, but tabmill {VERSION} was shipped; \
                 give --bundle a bundle of {version}"
            )));
        }
        serde_json::from_value(plan).map_err(unreadable)
    }
}
