//! The options that say what to look for.

/// A regular expression, and the part of each match that is wanted.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "options", derive(clap::Args))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MatchOptions {
    /// A regular expression, in the syntax of Rust's regex crate
    pub pattern: String,

    /// Count this group, by number or name, instead of the whole match
    #[cfg_attr(feature = "options", arg(long, value_name = "N", default_value = "0"))]
    pub group: String,

    /// Match letters of either case
    #[cfg_attr(feature = "options", arg(long))]
    pub ignore_case: bool,
}
