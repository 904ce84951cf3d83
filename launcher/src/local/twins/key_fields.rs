//! `-k` options, against comparing field by field.

use std::cmp::Ordering;
use std::sync::LazyLock;

use regex::Regex;

use crate::local::key_fields::KeyFields;

/// The same options are accepted, and they pick the same bytes and put `keys` in the same order.
pub fn check(options: &str, keys: [&[u8]; 2]) {
    let (fields, specs) = match (KeyFields::parse(options, "|", |_| {}), parse(options)) {
        (Ok(fields), Some(specs)) => (fields, specs),
        (Err(_), None) => return,
        (fields, specs) => panic!("{options:?} reads as {fields:?}, not {specs:?}"),
    };
    for key in keys {
        let picked: Vec<_> = specs.iter().filter_map(|spec| spec.pick(key)).collect();
        assert_eq!(fields.select(key).collect::<Vec<_>>(), picked, "{options:?} of {key:?}");
    }
    let order = specs.iter().fold(Ordering::Equal, |order, spec| order.then(spec.compare(keys)));
    // What follows the encoded key may only break ties.
    let encoded = |key, after: u8| {
        let mut bytes = Vec::new();
        fields.encode(key, &mut bytes);
        [bytes, vec![after]].concat()
    };
    for [a, b] in [[0, 255], [255, 0]] {
        let found = encoded(keys[0], a).cmp(&encoded(keys[1], b));
        assert_eq!(found, order.then(a.cmp(&b)), "{options:?} of {keys:?}");
    }
}

#[derive(Debug)]
struct Spec {
    /// The first field and byte, then the last field and byte.
    numbers: [usize; 4],
    flags: String,
}

fn parse(options: &str) -> Option<Vec<Spec>> {
    let (mut specs, mut flags) = (Vec::new(), String::new());
    let mut words = options.split_ascii_whitespace();
    while let Some(word) = words.next() {
        match word {
            "-n" | "-r" | "-nr" => flags += word,
            "-k" => specs.push(Spec::parse(words.next()?)?),
            _ if word.starts_with("-k") => specs.push(Spec::parse(&word[2..])?),
            _ => {}
        }
    }
    if specs.is_empty() {
        specs.push(Spec::parse("1")?);
    }
    for spec in specs.iter_mut().filter(|spec| spec.flags.is_empty()) {
        spec.flags.clone_from(&flags);
    }
    Some(specs)
}

impl Spec {
    fn parse(text: &str) -> Option<Self> {
        static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
            let place = r"(\+?[0-9]+)(?:\.(\+?[0-9]+))?[nr]*";
            Regex::new(&format!("^{place}(?:,{place})?$")).unwrap()
        });
        let parts = SYNTAX.captures(text)?;
        let number = |at, absent| parts.get(at).map_or(absent, |part| part.as_str()).parse().ok();
        let numbers = [number(1, "")?, number(2, "1")?, number(3, "0")?, number(4, "0")?];
        let flags = text.matches(['n', 'r']).collect();
        (numbers[0] > 0 && numbers[1] > 0).then_some(Self { numbers, flags })
    }

    fn pick<'a>(&self, key: &'a [u8]) -> Option<&'a [u8]> {
        let [first, first_byte, last, last_byte] = self.numbers;
        let lengths: Vec<_> = key.split(|&byte| byte == b'|').map(<[u8]>::len).collect();
        let offset = |field: usize| {
            let exists = (1..=lengths.len()).contains(&field);
            exists.then(|| lengths[..field - 1].iter().sum::<usize>() + field - 1)
        };
        let start = offset(first)?.checked_add(first_byte - 1).filter(|&at| at < key.len())?;
        let end = offset(last).map_or(key.len(), |at| {
            at.saturating_add(if last_byte == 0 { lengths[last - 1] } else { last_byte })
        });
        Some(&key[start..end.clamp(start, key.len())])
    }

    fn compare(&self, keys: [&[u8]; 2]) -> Ordering {
        let order = match keys.map(|key| self.pick(key)) {
            [Some(a), Some(b)] if self.flags.contains('n') => {
                let width = a.len().max(b.len());
                signed_digits(a, width).cmp(&signed_digits(b, width))
            }
            [a, b] => a.cmp(&b),
        };
        if self.flags.contains('r') { order.reverse() } else { order }
    }
}

/// The number that `text` starts with: `width` digits each side of the point, each with its sign.
fn signed_digits(text: &[u8], width: usize) -> Vec<i16> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(-?)([0-9]*)\.?([0-9]*)").unwrap());
    let text = String::from_utf8_lossy(text);
    let (_, [minus, whole, fraction]) = NUMBER.captures(&text).unwrap().extract();
    let sign = if minus.is_empty() { 1 } else { -1 };
    let digits = format!("{whole:0>width$}{fraction:0<width$}");
    digits.bytes().map(|digit| sign * i16::from(digit - b'0')).collect()
}
