//! The SQL that a statement holds in its strings, as DO, EXECUTE and the body of a routine do.

use super::Syntax;
use super::scan::{self, Kind, Scanner, Token};

/// The word that is put in place of a part of a statement which is only known when it runs.
pub(super) const UNKNOWN: &str = "delsert_unknown";

/// The text itself, and then the code in its strings, at any depth.
pub fn with_embedded(sql: &str, syntax: &Syntax) -> Vec<String> {
    let mut texts = vec![];
    let mut waiting = vec![sql.to_owned()];
    while let Some(text) = waiting.pop() {
        let tokens = tokens_of(&text, syntax);
        if may_run_strings(&tokens) {
            let strings = (0..tokens.len()).filter(|&at| tokens[at].kind == Kind::String);
            waiting.extend(strings.map(|at| code_in_string(&tokens, at)));
        }
        texts.push(text);
    }
    texts
}

/// A string may hold only the start of a statement, and end inside a quote. The tokens before that still count.
pub(super) fn tokens_of<'a>(text: &'a str, syntax: &Syntax) -> Vec<Token<'a>> {
    Scanner::new(text, syntax).flatten().collect()
}

/// The tokens of each statement, even inside a block.
pub(super) fn each_statement<'t, 'a>(
    tokens: &'t [Token<'a>],
) -> impl Iterator<Item = &'t [Token<'a>]> {
    tokens.split(|token| token.kind == Kind::Semicolon)
}

fn may_run_strings(tokens: &[Token]) -> bool {
    let makes_routine = scan::is_word_at(tokens, 0, "create")
        && tokens.iter().any(|it| it.is_any("function procedure"));
    // PREPARE can take its statement from a variable.
    let sets_variable = matches!(tokens, [set, name, ..] if set.is("set") && name.text == "@");

    scan::is_word_at(tokens, 0, "do call prepare")
        || tokens.iter().any(|it| it.is("execute"))
        || makes_routine
        || sets_variable
}

/// The code in the string at the index `at`, with [`UNKNOWN`] where the statement adds to it.
fn code_in_string(tokens: &[Token], at: usize) -> String {
    let is_first_argument_of =
        |function| at > 1 && tokens[at - 1].text == "(" && tokens[at - 2].is(function);
    let is_continued =
        tokens.get(at + 1).is_some_and(|next| next.text == "||") || is_first_argument_of("concat");

    let mut code = unquoted(tokens[at].text);
    if is_first_argument_of("format") {
        code = with_unknown_arguments(&code);
    }
    if is_continued {
        code += UNKNOWN;
        // The unknown part may stand inside the quotes of a name.
        let open_quote = ['"', '`']
            .into_iter()
            .find(|&quote| code.matches(quote).count() % 2 == 1);
        code.extend(open_quote);
    }
    code
}

/// Replaces each `%I` and `%s` of a format, which may have a position as in `%1$I`.
/// <https://www.postgresql.org/docs/current/functions-string.html#FUNCTIONS-STRING-FORMAT>
fn with_unknown_arguments(format: &str) -> String {
    let mut pieces = format.split('%');
    let mut code = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after_position = piece.trim_start_matches(|it: char| it.is_ascii_digit() || it == '$');
        if let Some(rest) = after_position.strip_prefix(['I', 's']) {
            code += UNKNOWN;
            code += rest;
        } else {
            code += "%";
            code += piece;
        }
    }
    code
}

/// The text between a string's quotes.
pub(super) fn unquoted(string: &str) -> String {
    if let Some((tag, rest)) = string.strip_prefix('$').and_then(|it| it.split_once('$')) {
        let inner = rest.strip_suffix(&format!("${tag}$")).unwrap_or(rest);
        return inner.to_owned();
    }

    let quote = if string.starts_with('"') { "\"" } else { "'" };
    let rest = string.split_once(quote).map_or("", |(_, rest)| rest);
    let inner = rest.strip_suffix(quote).unwrap_or(rest);
    inner.replace(&quote.repeat(2), quote)
}
