//! Seeded inputs, made in memory so that the benches need no files.

use std::io::Write;

const SIZE: usize = 8 << 20;

/// Repeats `line` until the sample is full.
fn sample(
    mut line: impl FnMut(&mut Vec<u8>, &mut fastrand::Rng) -> std::io::Result<()>,
) -> Vec<u8> {
    let (mut bytes, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
    while bytes.len() < SIZE {
        line(&mut bytes, &mut random).expect("a vector takes any bytes");
    }
    bytes
}

/// One of `count` words, whose frequencies and lengths follow Zipf's law as in prose.
fn word(random: &mut fastrand::Rng, count: f64) -> String {
    let rank = count.powf(random.f64()) as u64;
    let mut spelling = fastrand::Rng::with_seed(rank);
    let first = if rank.is_multiple_of(7) { spelling.uppercase() } else { spelling.lowercase() };
    let rest = (0..spelling.u32(1..=2 + rank.ilog2() / 2)).map(|_| spelling.lowercase());
    [first].into_iter().chain(rest).collect()
}

pub fn prose(distinct_words: f64) -> Vec<u8> {
    sample(|bytes, random| {
        let words: Vec<_> = (0..random.u32(5..25)).map(|_| word(random, distinct_words)).collect();
        writeln!(bytes, "{}", words.join(" "))
    })
}

/// `key TAB value`, with a hundred lines to a key.
pub fn sorted(value: impl Fn(&mut fastrand::Rng) -> String) -> Vec<u8> {
    let mut line = 0;
    sample(|bytes, random| {
        line += 1;
        writeln!(bytes, "key{:06}\t{}", line / 100, value(random))
    })
}

pub fn price(random: &mut fastrand::Rng) -> String {
    format!("{}.{:02}", random.u32(..1000), random.u32(..100))
}

/// Six columns; the second is a key and the fifth a price.
pub fn csv(quote: &str) -> Vec<u8> {
    sample(|bytes, random| {
        let (id, key, note) = (random.u32(..), word(random, 400.0), word(random, 1e5));
        let fields =
            [id.to_string(), key, "2024-03-01".into(), note, price(random), "in stock".into()];
        writeln!(bytes, "{quote}{}{quote}", fields.join(&format!("{quote},{quote}")))
    })
}

pub fn json_lines() -> Vec<u8> {
    sample(|bytes, random| {
        let (user, page, total) = (word(random, 400.0), word(random, 1e5), price(random));
        writeln!(
            bytes,
            r#"{{"time":"2024-03-01 12:00:00","user":{{"id":"{user}"}},"url":"/shop/{page}","total":{total}}}"#
        )
    })
}

pub fn access_log() -> Vec<u8> {
    sample(|bytes, random| {
        let (host, page, size) = (random.u8(..), word(random, 1e4), random.u16(..));
        writeln!(
            bytes,
            r#"10.0.0.{host} - - [01/Mar/2024:12:00:00 +0000] "GET /{page} HTTP/1.1" 200 {size} "-" "curl/8.5.0""#
        )
    })
}

pub fn c_sharp() -> Vec<u8> {
    sample(|bytes, random| match random.u8(..10) {
        0 => writeln!(bytes, "using System.{};", word(random, 100.0)),
        _ => writeln!(bytes, "        var {} = {}.Load(id);", word(random, 1e4), word(random, 1e4)),
    })
}
