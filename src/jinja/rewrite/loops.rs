//! The `else` of a loop that has `break` or `continue`.
//!
//! Jinja2 runs it unless some turn reached the end of the body. So the body ends by noting that,
//! and the `else` becomes an `if` after the loop.

use minijinja::machinery::Token;

use super::edits::Edits;
use super::tokens::Tokens;

/// The blocks that are open, innermost last.
#[derive(Default)]
pub(super) struct Loops(Vec<Block>);

enum Block {
    If,
    For {
        keyword: usize,
        has_jump: bool,
    },
    /// The `else` of a loop.
    Else {
        is_rewritten: bool,
    },
}

impl Loops {
    /// Takes in the first word of a tag.
    pub fn follow(&mut self, tokens: &Tokens, at: usize, edits: &mut Edits) {
        let Token::Ident(word) = tokens[at] else {
            return;
        };
        match (word, self.0.last()) {
            ("if", _) => self.0.push(Block::If),
            ("for", _) => self.0.push(Block::For {
                keyword: at,
                has_jump: false,
            }),
            ("break" | "continue", _) => {
                let innermost = self
                    .0
                    .iter_mut()
                    .rfind(|block| matches!(block, Block::For { .. }));
                if let Some(Block::For { has_jump, .. }) = innermost {
                    *has_jump = true;
                }
            }

            ("else", Some(&Block::For { keyword, has_jump })) => {
                if has_jump {
                    let notes = format!("__loop{keyword}");
                    edits.insert(
                        tokens.start(keyword),
                        format!("set {notes} = namespace() %}}{{% "),
                    );
                    let ending = format!("set {notes}.ended = true %}}{{% endfor %}}");
                    edits.replace(
                        tokens.span(at),
                        format!("{ending}{{% if not {notes}.ended %}}{{% with"),
                    );
                }
                self.0.pop();
                self.0.push(Block::Else {
                    is_rewritten: has_jump,
                });
            }
            ("endfor", Some(Block::Else { is_rewritten: true })) => {
                edits.replace(tokens.span(at), "endwith %}{% endif");
                self.0.pop();
            }
            ("endfor" | "endif", _) => {
                self.0.pop();
            }
            _ => {}
        }
    }
}
