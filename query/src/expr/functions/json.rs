//! `->` and `->>`: a part of the JSON that a text holds.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::value::RawValue;
use tabmill::{Error, Result, engine};

use crate::expr::call::{Call, utf8};
use crate::value::{NULL, Vector};

/// With `as_text`, a string loses its quotes and `null` is NULL.
pub fn extract<'a>(call: &Call<'_, 'a>, as_text: bool) -> Result<Vector<'a>> {
    let steps = call.prepared(|| {
        let path = call.setting(1);
        if path.starts_with('$') && path.contains(['*', '#'])
            || path.contains("[-")
            || path.starts_with(['/', '-'])
        {
            return Err(Error::new(
                "a JSON path is a name, an index from 0, or such as '$.tags[0]'",
            ));
        }
        Ok(if path.starts_with('$') {
            engine::json_steps(&path.replace('"', ""))
        } else {
            vec![path]
        })
    })?;
    let texts = call.strings(0);
    call.texts(|row, into| {
        let text = texts.at(row);
        let not_json = |cause| Error::new(format!("{text:?} is not JSON: {cause}"));
        match find(utf8(text)?, steps).map_err(not_json)? {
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

fn find<'j>(json: &'j str, steps: &[String]) -> serde_json::Result<Option<&'j str>> {
    let Some((step, rest)) = steps.split_first() else { return Ok(Some(json)) };
    let part = match json.trim_start().bytes().next() {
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
