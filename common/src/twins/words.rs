//! Words: in batches, line by line, and counted under word rules.

use bstr::{BString, ByteSlice};
use unicode_segmentation::UnicodeSegmentation;

use super::Dice;
use super::harness::Pipe;
use super::lines::plain_lines;
use super::tally::{assert_counts, count_options};
use crate::WordCounts;
use crate::engine::on_every_level;
use crate::split::{self, Separators, WordRules};

const PIECES: [&str; 18] = [
    "a",
    " ",
    "\n",
    "\t",
    "\r",
    "\x0c",
    "\x0b",
    "\0",
    ",",
    "B",
    "É",
    "ΑΣ",
    "İ",
    "—",
    "\u{fffd}",
    "it's",
    "3.5",
    "fourteen-bytes",
];

pub(super) fn plain_words(bytes: &[u8], more: &[u8]) -> Vec<BString> {
    let pieces = bytes.split(|byte| byte.is_ascii_whitespace() || more.contains(byte));
    pieces.filter(|word| !word.is_empty()).map(BString::from).collect()
}

/// The splitters find the same words in the same order.
pub fn check(dice: &mut Dice<'_>) {
    let more = dice.text(&[",", "\0", "a"], 2);
    let text = dice.across_edges(|dice| dice.text(&PIECES, 12));
    let pipe = Pipe::new(dice, text);
    let (words, separators) = (plain_words(&pipe.bytes, &more), Separators::with(more));
    on_every_level(|| {
        let mut found = Vec::new();
        let outcome = pipe.input().words(&separators, |batch| {
            found.extend(batch.iter().map(|word| BString::from(word.as_bytes())));
            Ok(())
        });
        assert_eq!(outcome.map(|()| found).unwrap(), words, "{separators:?} in {pipe:?}");
    });
    for (line, twin) in split::lines(&pipe.bytes).zip(plain_lines(&pipe.bytes)) {
        assert_eq!(line.words().collect::<Vec<_>>(), plain_words(&twin, &[]));
    }
}

fn rules(dice: &mut Dice<'_>) -> WordRules {
    WordRules {
        split_on: dice.several(2, |dice| dice.pick(&[',', '—', 'B', 'É', '\u{fffd}', '\0'])),
        unicode_words: dice.one_in(3),
        lowercase: dice.one_in(2),
    }
}

/// Terms are those that each line's words give by themselves, wherever reads and batches end.
pub fn check_terms(dice: &mut Dice<'_>) {
    let (rules, options) = (rules(dice), count_options(dice));
    let (n, stop_words) = (dice.pick(&[1_u8, 2, 3]), dice.pick(&["", "a", "B it's"]));
    let terms = crate::options::TermOptions {
        ngram: n.try_into().unwrap(),
        stop_words: Some(stop_words.into()),
        per_file: false,
    };
    let text = dice.across_edges(|dice| dice.text(&[&PIECES[..], &["a ", "B "]].concat(), 60));
    let pipe = Pipe::new(dice, text);
    let (stop_words, mut expected) = (ruled_words(stop_words.as_bytes(), &rules), Vec::new());
    for line in plain_lines(&pipe.bytes) {
        let mut words = ruled_words(&line, &rules);
        words.retain(|word| !stop_words.contains(word));
        expected
            .extend(words.windows(usize::from(n)).map(|run| BString::from(bstr::join(" ", run))));
    }
    let printed = pipe.through(|input, out| input.count_terms(&rules, &terms, &options, out));
    assert_counts(&printed.unwrap(), &expected, &options);
}

/// Counting spellings first gives what applying the rules to each occurrence would.
pub fn check_rules(dice: &mut Dice<'_>) {
    let rules = rules(dice);
    let options = count_options(dice);
    let text = dice.text(&PIECES, 80);
    let pipe = Pipe::new(dice, text);
    let printed = pipe.through(|input, out| {
        let mut counts = WordCounts::new(rules.clone(), &options);
        input.words(&rules.separators(), |words| counts.add_all(words, out))?;
        counts.flush(out)
    });
    assert_counts(&printed.unwrap(), &ruled_words(&pipe.bytes, &rules), &options);
}

fn ruled_words(text: &[u8], rules: &WordRules) -> Vec<BString> {
    let spaced =
        rules.split_on.iter().fold(text.to_vec(), |text, c| text.replace(c.to_string(), " "));
    let mut words = plain_words(&spaced, &[]);
    if rules.unicode_words {
        words = words.iter().flat_map(|word| unicode_words(word)).collect();
    }
    if rules.lowercase {
        for word in &mut words {
            *word =
                bstr::concat(word.utf8_chunks().map(|chunk| {
                    [chunk.valid().to_lowercase().as_bytes(), chunk.invalid()].concat()
                }))
                .into();
        }
    }
    words
}

/// A byte that is not UTF-8 counts as a letter.
fn unicode_words(text: &[u8]) -> Vec<BString> {
    let chunks = text.utf8_chunks();
    let legible: String =
        chunks.map(|chunk| chunk.valid().to_owned() + &"x".repeat(chunk.invalid().len())).collect();
    legible.unicode_word_indices().map(|(at, word)| text[at..][..word.len()].into()).collect()
}

#[test]
fn words_match_their_twin() {
    super::dice::seeded(150, check);
}

#[test]
fn word_rules_match_their_twin() {
    super::dice::seeded(200, check_rules);
}

#[test]
fn terms_match_their_twin() {
    super::dice::seeded(200, check_terms);
}

#[test]
fn a_broken_character_is_not_the_replacement_character() {
    let rules = WordRules { split_on: vec!['\u{fffd}'], ..WordRules::default() };
    let outcome = Pipe::whole(*b"a\xf2\xbd\xbdb\xef\xbf\xbdc").through(|input, out| {
        let mut counts = WordCounts::new(rules.clone(), &crate::options::CountOptions::default());
        input.words(&rules.separators(), |batch| counts.add_all(batch, out))?;
        counts.flush(out)
    });
    assert_eq!(plain_lines(&outcome.unwrap()), [&b"a\xf2\xbd\xbdb\t1"[..], b"c\t1"]);
}
