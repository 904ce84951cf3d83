//! The paths that no record has had so far, and the search for what they may be slips for.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::paths::{PathNode, Paths};
use crate::Text;
use crate::rows::batch::CellSpan;
use crate::rows::hashing::table_index;
use crate::rows::review::{AbsentPath, REVIEWED_COLUMNS};

/// 1,024 names are remembered as not near any wanted one.
const INDEX_BITS: u32 = 10;

/// A member's name in a node: its first bytes, and a number for the node and the rest.
#[derive(Clone, Copy, Default, PartialEq)]
struct Member(u128, u64);

impl Member {
    #[inline]
    fn new(node: &PathNode, name: Text<'_>) -> Self {
        let rest = name
            .as_bytes()
            .get(size_of::<u128>()..)
            .map_or(0, |rest| FixedState::default().hash_one(rest));
        Self(name.head(), std::ptr::from_ref(node).addr() as u64 ^ rest)
    }

    #[inline]
    fn index(self) -> usize {
        table_index(self.0 as u64 ^ (self.0 >> 64) as u64 ^ self.1, INDEX_BITS)
    }
}

pub(super) struct Unseen {
    pub paths: Vec<AbsentPath>,
    /// A bit for each column whose path is unseen and has no near one yet.
    sought: u32,
    /// Most records have the same few names, which are compared once.
    unlike: Box<[Member; 1 << INDEX_BITS]>,
}

const _: () = assert!(REVIEWED_COLUMNS <= u32::BITS as usize);

impl Unseen {
    pub fn new(columns: &[&str]) -> Self {
        let absent =
            |(column, &path): (_, &&str)| AbsentPath { column, path: path.into(), near: None };
        let paths = columns.iter().enumerate().take(REVIEWED_COLUMNS).map(absent).collect();
        let mut unseen = Self { paths, sought: 0, unlike: Box::new([Member::default(); _]) };
        unseen.count_sought();
        unseen
    }

    fn count_sought(&mut self) {
        let sought = self.paths.iter().filter(|absent| absent.near.is_none());
        self.sought = sought.map(|absent| 1 << absent.column).sum();
    }

    /// Crosses off the paths that a record has.
    #[inline]
    pub fn see(&mut self, found: &[Option<CellSpan>]) {
        if self.paths.iter().any(|absent| found[absent.column].is_some()) {
            self.paths.retain(|absent| found[absent.column].is_none());
            self.count_sought();
        }
    }

    /// Whether a member of `node` is worth a call of [`edges_near`](Self::edges_near).
    #[inline]
    pub fn may_be_near(&self, node: &PathNode, name: Text<'_>) -> bool {
        self.sought != 0 && {
            let member = Member::new(node, name);
            self.unlike[member.index()] != member
        }
    }

    /// The edges of `node` that lead towards an unseen path, and whose names are near `name`.
    pub fn edges_near(&mut self, paths: &Paths, node: &PathNode, name: Text<'_>) -> Vec<usize> {
        let is_sought = |&column: &usize| self.sought.unbounded_shr(column as u32) & 1 == 1;
        let leads_near = |&edge: &usize| {
            paths.follow(node, edge).all_columns.iter().any(is_sought)
                && is_near(node.edges[edge].name.as_bytes(), &name)
        };
        let edges: Vec<_> = (0..node.edges.len()).filter(leads_near).collect();
        if edges.is_empty() {
            let member = Member::new(node, name);
            self.unlike[member.index()] = member;
        }
        edges
    }

    /// Notes the paths that would be `found` if they started with `actual` in place of `wanted`.
    pub fn suggest(&mut self, found: &[Option<CellSpan>], wanted: &str, actual: &str) {
        for absent in self.paths.iter_mut().filter(|absent| found[absent.column].is_some()) {
            let path = super::paths::steps(&absent.path).join(".");
            let rest = path.strip_prefix(wanted).unwrap_or_default();
            absent.near.get_or_insert_with(|| format!("{actual}{rest}"));
        }
        self.count_sought();
    }
}

/// Whether two names differ only in case and punctuation, or by a slip of the keyboard. Those with
/// other digits, such as `line1` and `line2`, are different on purpose.
fn is_near(wanted: &[u8], name: &[u8]) -> bool {
    fn letters(name: &[u8]) -> impl Iterator<Item = u8> {
        let kept = name.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        kept.map(u8::to_ascii_lowercase)
    }
    let digits = |name| letters(name).filter(u8::is_ascii_digit);
    let (length, other) = (letters(wanted).count(), letters(name).count());
    let slips = match length {
        _ if length.max(other) < 3 => 0,
        0..10 => 1,
        _ => 2,
    };
    let text = |name| String::from_utf8_lossy(&letters(name).collect::<Vec<_>>()).into_owned();
    length.abs_diff(other) <= slips
        && digits(wanted).eq(digits(name))
        && strsim::osa_distance(&text(wanted), &text(name)) <= slips
}
