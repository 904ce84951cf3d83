//! `->` and `->>`: a part of the JSON that a text holds.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::value::RawValue;
use tabmill::{Error, Result};

use crate::expr::call::{Call, utf8};
use crate::value::{NULL, Vector};

/// With `as_text`, a string loses its quotes and `null` is NULL.
pub fn extract<'a>(call: &Call<'_, 'a>, as_text: bool) -> Result<Vector<'a>> {
    let steps = call.prepared(|| {
        let usage = "a JSON path is a name, an index from 0, or such as '$.tags[0]'";
        steps(&call.constant(1)).ok_or_else(|| Error::new(usage))
    })?;
    let texts = call.strings(0);
    call.texts(|row, into| {
        let text = texts.at(row);
        let not_json = |cause| Error::new(format!("{text:?} is not JSON: {cause}"));
        match find(utf8(text)?.trim(), steps).map_err(not_json)? {
            None => into.extend(NULL),
            Some("null") if as_text => into.extend(NULL),
            Some(string) if as_text && string.starts_with('"') => {
                into.extend(serde_json::from_str::<String>(string).map_err(not_json)?.bytes());
            }
            Some(json) => into.extend(json.bytes()),
        }
        Ok(())
    })
}

/// The names and indices of a path such as `$.user."a.b"[0]`. One without `$` is a single step.
fn steps(path: &str) -> Option<Vec<String>> {
    let Some(mut rest) = path.strip_prefix('$') else {
        // DuckDB would follow a JSON pointer, count from the end, or take the whole or each member.
        return (!path.starts_with(['/', '-']) && !matches!(path, "" | "*"))
            .then(|| vec![path.to_owned()]);
    };
    let mut steps = Vec::new();
    while !rest.is_empty() {
        let (step, after) = if let Some(quoted) = rest.strip_prefix(".\"") {
            quoted.split_once('"').filter(|&(name, _)| name != "*")?
        } else if let Some(bracketed) = rest.strip_prefix('[') {
            bracketed.split_once(']').filter(|(index, _)| index.parse::<usize>().is_ok())?
        } else {
            let bare = rest.strip_prefix('.')?;
            let (name, after) = bare.split_at(bare.find(['.', '[']).unwrap_or(bare.len()));
            (!name.is_empty() && !name.contains('*')).then_some((name, after))?
        };
        steps.push(step.to_owned());
        rest = after;
    }
    Some(steps)
}

fn find<'j>(json: &'j str, steps: &[String]) -> serde_json::Result<Option<&'j str>> {
    let Some((step, rest)) = steps.split_first() else { return Ok(Some(json)) };
    let part = match json.bytes().next() {
        Some(b'{') => {
            serde_json::from_str::<HashMap<Cow<'_, str>, &RawValue>>(json)?.remove(step.as_str())
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(json)?;
            step.parse().ok().and_then(|index: usize| items.get(index).copied())
        }
        _ => serde_json::from_str::<&RawValue>(json).map(|_| None)?,
    };
    part.map_or(Ok(None), |part| find(part.get(), rest))
}
