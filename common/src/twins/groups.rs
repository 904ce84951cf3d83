//! Grouping by key, and the check for keys that come back.

use std::collections::HashSet;
use std::num::NonZeroUsize;

use bstr::{BString, ByteSlice};

use super::Dice;
use super::harness::Pipe;
use super::lines::plain_lines;
use crate::engine::on_every_level;
use crate::options::GroupOptions;

const PIECES: [&str; 8] = ["a", "\t", "b", "\0", "\x01", "9", "10", "fourteen bytes"];

/// Each key with the first few of its values.
type Groups = Vec<(BString, Vec<BString>)>;

/// Groups are runs of equal keys, and the first key to come back is an error.
pub fn check(dice: &mut Dice<'_>) {
    let key_fields = 1 + dice.up_to(5) / 3 * dice.up_to(2);
    let options = GroupOptions {
        key_fields: NonZeroUsize::new(key_fields),
        trust_order: dice.one_in(3),
        memory: dice.pick(&[
            crate::engine::DEFAULT_MEMORY,
            crate::engine::DEFAULT_MEMORY,
            40,
            1200,
        ]),
    };
    let (most_pulled, pushes_rest) = (dice.pick(&[usize::MAX, 0, 1]), dice.one_in(2));
    let most_read = if pushes_rest { usize::MAX } else { most_pulled };
    let text = dice.across_edges(grouped_lines);
    let pipe = Pipe::new(dice, text);
    let mut groups = plain_groups(&pipe.bytes, key_fields, most_read);
    let mut seen = HashSet::new();
    let returning = groups.iter().position(|(key, _)| !seen.insert(key.clone()));
    let returning = returning.filter(|_| !options.trust_order);
    groups.truncate(returning.unwrap_or(usize::MAX));

    on_every_level(|| {
        let mut found = Groups::new();
        let outcome = pipe.through(|input, out| {
            input.groups(&options, out, |key, values, _| {
                let (pulled, mut pushed) =
                    (values.map(|value| Ok(value.as_bytes().into())), Vec::new());
                let pulled: Vec<_> = pulled.take(most_pulled).collect::<crate::Result<_>>()?;
                if pushes_rest {
                    values.for_each(|value| {
                        pushed.push(value.as_bytes().into());
                        Ok(())
                    })?;
                }
                found.push((key.as_bytes().into(), [pulled, pushed].concat()));
                Ok(())
            })
        });
        match outcome.map_err(|error| error.to_string()) {
            Err(message) if message.contains("--trust-order") => {
                assert!(options.memory < crate::engine::DEFAULT_MEMORY, "{message}");
                assert!(!groups.is_sorted_by(|a, b| a.0 < b.0) || returning.is_some(), "{pipe:?}");
                return assert!(groups.starts_with(&found), "{pipe:?}");
            }
            Err(message) => {
                assert!(returning.is_some() && message.contains("comes back"), "{message} {pipe:?}")
            }
            Ok(_) => assert_eq!(returning, None, "{pipe:?}"),
        }
        assert_eq!(found, groups, "{options:?} {pipe:?}");
    });
}

fn grouped_lines(dice: &mut Dice<'_>) -> Vec<u8> {
    let mut keys = dice.several(6, |dice| dice.text(&PIECES, 4));
    if !dice.one_in(3) {
        keys.sort();
    }
    let mut text = Vec::new();
    for key in keys {
        for _ in 0..=dice.up_to(3) {
            text.extend(&key);
            text.extend(dice.pick(&["\t1", "", "\t", "\ta\tb"]).bytes());
            text.extend(dice.pick(&["\n", "\n", "\r\n", "\r"]).bytes());
        }
    }
    text
}

fn plain_groups(text: &[u8], key_fields: usize, most_read: usize) -> Groups {
    let mut groups = Groups::new();
    for line in plain_lines(text) {
        let fields: Vec<_> = line.split_str("\t").collect();
        let (key, value) = fields.split_at(key_fields.min(fields.len()));
        let [key, value] = [key, value].map(|part| BString::from(bstr::join("\t", part)));
        match groups.last_mut() {
            Some((last, values)) if *last == key => values.push(value),
            _ => groups.push((key, vec![value])),
        }
    }
    groups.iter_mut().for_each(|(_, values)| values.truncate(most_read));
    groups
}

#[test]
fn groups_match_their_twin() {
    super::dice::seeded(200, check);
}
