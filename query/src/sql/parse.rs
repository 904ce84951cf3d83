//! From a query's text to its syntax, within limits that keep the work small.

use std::collections::BTreeSet;

use sqlparser::ast::Query;
use sqlparser::dialect::DuckDbDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer};

use super::refusal::{At, Located, Result};
use crate::table::folded;

/// The most bytes of a query.
pub const LONGEST_QUERY: usize = 256 << 10;
/// The most parentheses, calls and subqueries within one another.
const DEEPEST_NESTING: usize = 40;
/// The most operators and keywords that may end up above one another in an expression.
const LONGEST_CHAIN: usize = 400;

pub struct Syntax {
    pub query: Box<Query>,
    /// All its names and keywords, [`folded`].
    pub words: BTreeSet<String>,
}

pub fn parse(sql: &str) -> Result<Syntax> {
    let point = |start| At(Span::new(start, start));
    let tokens = Tokenizer::new(&DuckDbDialect, sql).tokenize_with_location();
    let mut tokens =
        tokens.or_else(|error| point(error.location).refuse(error.message.to_lowercase()))?;
    tokens.retain(|it| !matches!(it.token, Token::Whitespace(_)));
    check_depth(&tokens)?;
    let word = |it: &TokenWithSpan| {
        if let Token::Word(word) = &it.token { Some(folded(&word.value)) } else { None }
    };
    let (words, end) =
        (tokens.iter().filter_map(word).collect(), tokens.last().map(|last| last.span.end));
    let end = point(end.unwrap_or(Location::empty()));

    let parser = Parser::new(&DuckDbDialect).with_recursion_limit(3 * DEEPEST_NESTING);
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
        TokenWithSpan { token: Token::EOF, .. } => Ok(Syntax { query, words }),
        TokenWithSpan { token, span } => {
            At(span).refuse(format!("expected the end of the one query, found {token}"))
        }
    }
}

fn too_deep() -> String {
    format!("the query is nested deeper than the limit of {DEEPEST_NESTING}")
}

/// The parser limits only its own recursion, but `1 + 1 + …` grows as deep without any.
fn check_depth(tokens: &[TokenWithSpan]) -> Result<()> {
    // For each open bracket: the chain at hand, and the longest that has ended.
    let (mut open, mut level) = (Vec::new(), (0, 0));
    for TokenWithSpan { token, span } in tokens {
        let keyword = if let Token::Word(word) = token { word.keyword } else { Keyword::NoKeyword };
        match (token, keyword) {
            (Token::LParen | Token::LBracket | Token::LBrace, _) | (_, Keyword::CASE) => {
                open.push(std::mem::take(&mut level))
            }
            (Token::RParen | Token::RBracket | Token::RBrace, _) | (_, Keyword::END) => {
                let (chain, longest) = open.pop().unwrap_or(level);
                level = (chain.max(level.0).max(level.1) + 1, longest);
            }
            (Token::Comma, _) | (_, Keyword::WHEN) => level = (0, level.0.max(level.1)),
            (Token::Word(_), Keyword::NoKeyword)
            | (Token::Number(..) | Token::SingleQuotedString(_) | Token::Period, _) => {}
            _ => level.0 += 1,
        }
        if open.len() > DEEPEST_NESTING {
            return At(*span).refuse(too_deep());
        }
        if level.0 > LONGEST_CHAIN {
            let remedy = "for many values write IN (…), or join a file of them";
            return At(*span).refuse(format!(
                "this expression passes the limit of {LONGEST_CHAIN} operators in a row; {remedy}"
            ));
        }
    }
    Ok(())
}
