//! Reading, comparing, adding and printing numbers, against exact fractions.

use std::sync::LazyLock;

use bstr::{BString, ByteSlice};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};
use regex::bytes::Regex;

use super::Dice;
use super::harness::Pipe;
use crate::rows::{Decimal, Number, NumberFormat};
use crate::split;

const MISSING: [&str; 7] = ["", "-", "na", "n/a", "nan", "null", "\\n"];
const DAMAGE: [&str; 12] = ["-", "+", ".", ",", "e", " ", "/", ":", "0", "NA", "\\N", "e999"];

pub(super) fn ten_to(exponent: i32) -> BigRational {
    BigRational::from_integer(10.into()).pow(exponent)
}

/// The value of a number with a decimal point, if it is one within the limit.
pub(super) fn exact(text: &[u8]) -> Option<BigRational> {
    static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([+-]?)([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?$").unwrap()
    });
    let parts = SYNTAX.captures(text)?;
    let part = |index| parts.get(index).map(|part| part.as_bytes().to_str_lossy());
    let [sign, whole, fraction] = [1, 2, 3].map(|index| part(index).unwrap_or_default());
    let exponent: i32 = part(4).map_or(Some(0), |exponent| exponent.parse().ok())?;
    let units: BigInt = format!("{sign}{whole}{fraction}").parse().ok()?;
    (whole.len() + fraction.len() + exponent.unsigned_abs() as usize <= 1000)
        .then(|| ten_to(exponent - fraction.len() as i32) * units)
}

/// `value` with exactly `decimals` places. Halves go away from zero.
pub(super) fn fixed(value: &BigRational, decimals: usize) -> String {
    let units = (value * ten_to(decimals as i32)).round().to_integer();
    let digits = format!("{:0>1$}", units.abs().to_string(), decimals + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    let sign = if units.is_negative() { "-" } else { "" };
    format!("{sign}{whole}{}{fraction}", if decimals > 0 { "." } else { "" })
}

/// A fraction whose decimals come to an end, in full.
pub(super) fn plain(value: &BigRational) -> String {
    let text = fixed(value, value.denom().bits() as usize);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A number, often at a limit of 8-byte steps or of machine words.
pub(super) fn spelling(dice: &mut Dice<'_>) -> String {
    let digits = |dice: &mut Dice<'_>| match dice.up_to(9) {
        0..5 => dice.up_to(20).to_string(),
        5 => ((1u128 << dice.pick(&[63, 31, 32, 53, 64, 127])) + 1 - dice.up_to(2) as u128)
            .to_string(),
        6 => dice.pick(&["9", "0"]).repeat(1 + dice.up_to(20)),
        _ => dice.some(20, |dice| dice.up_to(9).to_string()).concat(),
    };
    let mut text = dice.pick(&["", "", "", "-", "-", "+"]).to_owned() + &digits(dice);
    match dice.up_to(3) {
        0 | 1 => {}
        2 => text = format!("{text}.{}", digits(dice)),
        _ => text.insert(text.len() - dice.up_to(text.trim_start_matches(['-', '+']).len()), '.'),
    }
    if dice.one_in(8) {
        text += &format!("{}{}", dice.pick(&["e", "E-", "e+", "e-0"]), dice.up_to(24));
    }
    text
}

/// The same texts are numbers, with the same values, order, sums and products.
pub fn check(dice: &mut Dice<'_>) {
    let format = NumberFormat {
        null: dice.one_in(4).then(|| dice.pick(&["-1", "0", "x"]).to_owned()).into_iter().collect(),
        decimal_comma: dice.one_in(4),
        thousands: None,
    };
    let (Some((a, exact_a)), Some((b, exact_b))) = (read(dice, &format), read(dice, &format))
    else {
        return;
    };
    assert_eq!(a.cmp(&b), exact_a.cmp(&exact_b), "{a:?} {b:?}");
    assert_eq!(Pipe::whole("").through(|_, out| out.line(&a)).unwrap(), plain(&exact_a) + "\n");
    let (float, nearest) = (a.to_f64(), exact_a.to_f64().unwrap());
    assert!(float == nearest || (float / nearest - 1.0).abs() < 1e-15, "{a:?} as {float}");
    let (a, b) = (Decimal::from(&a), Decimal::from(&b));
    assert_eq!((&a + &b).to_string(), plain(&(&exact_a + &exact_b)));
    assert_eq!((&a - &b).to_string(), plain(&(&exact_a - &exact_b)));
    assert_eq!((&a * &b).to_string(), plain(&(&exact_a * &exact_b)));
}

/// Makes up a field, and reads it both ways.
fn read(dice: &mut Dice<'_>, format: &NumberFormat) -> Option<(Number, BigRational)> {
    let mut field = BString::from(spelling(dice));
    while dice.one_in(4) {
        dice.damage(&mut field, &DAMAGE);
    }
    field.retain(|byte| !b"\r\n".contains(byte));
    let value = exact(field.trim_ascii());
    if format.decimal_comma {
        for mark in field.iter_mut().filter(|byte| b".,".contains(byte)) {
            *mark = if *mark == b'.' { b',' } else { b'.' };
        }
    }
    // What follows a field in its buffer must not be taken for more of it.
    let buffer =
        [&field, dice.pick(&["", "1234567890123456789012345", ".5", "-"]).as_bytes()].concat();
    let text = split::lines(&buffer).next().unwrap_or_default().slice(0..field.len());
    let is_missing =
        MISSING.iter().any(|word| field.trim_ascii().to_ascii_lowercase() == word.as_bytes())
            || format.null.iter().any(|word| field.trim_ascii() == word.as_bytes());
    match (format.parse(text), value) {
        (Ok(None), _) if is_missing => None,
        (Ok(Some(number)), Some(value)) if !is_missing => {
            assert_eq!(Decimal::from(&number).to_string(), plain(&value), "{field:?}");
            Some((number, value))
        }
        (Err(_), None) if !is_missing => None,
        (read, value) => panic!("{field:?} under {format:?} reads as {read:?}, not {value:?}"),
    }
}

#[test]
fn numbers_match_exact_fractions() {
    super::dice::seeded(1000, check);
}
