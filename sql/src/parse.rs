//! From a query's text to its syntax, within limits that keep the work small.

use std::collections::BTreeSet;

use sqlparser::ast::Query;
use sqlparser::dialect::DuckDbDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer};
use tabmill_query::algebra::folded;

use crate::refusal::{At, Located, Result};

/// The most bytes of a query.
pub const LONGEST_QUERY: usize = 256 << 10;
/// The most parentheses, calls and subqueries within one another.
const DEEPEST_NESTING: usize = 40;
/// A subquery takes the parser two levels.
const DEEPEST_RECURSION: usize = 2 * DEEPEST_NESTING + 20;
/// The most operators and keywords that may end up above one another in an expression.
const LONGEST_CHAIN: usize = 400;

pub struct Parsed {
    pub query: Box<Query>,
    /// All in it that may name a column, [`folded`].
    pub words: BTreeSet<String>,
}

pub fn parse(sql: &str) -> Result<Parsed> {
    let point = |start| At(Span::new(start, start));
    let tokens = Tokenizer::new(&DuckDbDialect, sql).tokenize_with_location();
    let mut tokens =
        tokens.or_else(|error| point(error.location).refuse(error.message.to_lowercase()))?;
    tokens.retain(|it| !matches!(it.token, Token::Whitespace(_)));
    check_depth(&tokens)?;
    tokens.iter_mut().try_for_each(read_as_duckdb_does)?;
    let words = (0..tokens.len()).filter_map(|at| column_name(&tokens, at)).collect();
    let end = point(tokens.last().map_or(Location::empty(), |last| last.span.end));

    let parser = Parser::new(&DuckDbDialect).with_recursion_limit(DEEPEST_RECURSION);
    let mut parser = parser.with_tokens_with_locations(tokens);
    let query = parser.parse_query().or_else(|error| match error {
        ParserError::RecursionLimitExceeded => At(parser.peek_token().span).refuse(too_deep()),
        ParserError::ParserError(message) | ParserError::TokenizerError(message) => {
            let (cause, place) = message.rsplit_once(" at Line: ").unwrap_or((&message, ""));
            let number = |digits: &str| digits.parse().ok();
            let place = place
                .split_once(", Column: ")
                .and_then(|(line, column)| Some(Location::new(number(line)?, number(column)?)));
            place.map_or(end, point).refuse(
                cause
                    .replacen("Expected:", "expected", 1)
                    .replace("found: EOF", "found the end")
                    .replace("found:", "found"),
            )
        }
    })?;
    while parser.consume_token(&Token::SemiColon) {}
    match parser.peek_token() {
        TokenWithSpan { token: Token::EOF, .. } => Ok(Parsed { query, words }),
        TokenWithSpan { token, span } => {
            At(span).refuse(format!("expected the end of the one query, found {token}"))
        }
    }
}

/// The parser would bind `||` as tightly as `*`, take `a -> b` for a lambda, and `ISNULL` for an alias.
fn read_as_duckdb_does(TokenWithSpan { token, span }: &mut TokenWithSpan) -> Result<()> {
    match token {
        Token::StringConcat | Token::Arrow => {
            *token = Token::CustomBinaryOperator(token.to_string())
        }
        Token::Word(word)
            if word.quote_style.is_none() && word.value.eq_ignore_ascii_case("isnull") =>
        {
            return At(*span).refuse("ISNULL is not supported; write IS NULL");
        }
        _ => {}
    }
    Ok(())
}

/// The word at `at`, unless it is a clause's, a function's or an alias.
fn column_name(tokens: &[TokenWithSpan], at: usize) -> Option<String> {
    use Keyword::*;
    let token = |at: usize| tokens.get(at).map(|it| &it.token);
    match (at.checked_sub(1).and_then(token), token(at)?, token(at + 1)) {
        (Some(Token::Word(before)), ..) if before.keyword == AS => None,
        (.., Some(Token::LParen)) => None,
        (_, Token::Word(word), _) => match word.keyword {
            SELECT | FROM | JOIN | ON | WHERE | GROUP | ORDER | BY | LIMIT | AS | AND | OR => None,
            _ => Some(folded(&word.value)),
        },
        _ => None,
    }
}

fn too_deep() -> String {
    format!("the query is nested deeper than the limit of {DEEPEST_NESTING}")
}

/// The lengths of the chains of operators within one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Chains {
    at_hand: usize,
    /// The longest of those that a comma or a `WHEN` has ended.
    ended: usize,
}

impl Chains {
    fn longest(self) -> usize {
        self.at_hand.max(self.ended)
    }
}

/// The parser limits only its own recursion, but `1 + 1 + …` grows as deep without any.
fn check_depth(tokens: &[TokenWithSpan]) -> Result<()> {
    let (mut open, mut level, mut was_operator) = (Vec::new(), Chains::default(), false);
    for TokenWithSpan { token, span } in tokens {
        let keyword = if let Token::Word(word) = token { word.keyword } else { Keyword::NoKeyword };
        let follows_operator = std::mem::take(&mut was_operator);
        match (token, keyword) {
            (Token::LParen | Token::LBracket | Token::LBrace, _) | (_, Keyword::CASE) => {
                open.push(std::mem::take(&mut level))
            }
            (Token::RParen | Token::RBracket | Token::RBrace, _) | (_, Keyword::END) => {
                let outer = open.pop().unwrap_or(level);
                level = Chains { at_hand: outer.at_hand.max(level.longest()) + 1, ..outer };
            }
            (Token::Comma, _) | (_, Keyword::WHEN) => {
                level = Chains { at_hand: 0, ended: level.longest() }
            }
            (Token::Word(_), Keyword::NoKeyword)
            | (Token::Number(..) | Token::SingleQuotedString(_) | Token::Period, _) => {}
            // Many a column's name is a keyword.
            (Token::Word(_), _) if follows_operator => {}
            _ => (level.at_hand, was_operator) = (level.at_hand + 1, true),
        }
        if open.len() > DEEPEST_NESTING {
            return At(*span).refuse(too_deep());
        }
        if level.at_hand > LONGEST_CHAIN {
            let remedy = "for many values write IN (…), or join a file of them";
            return At(*span).refuse(format!(
                "this expression passes the limit of {LONGEST_CHAIN} operators in a row; {remedy}"
            ));
        }
    }
    Ok(())
}
