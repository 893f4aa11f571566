//! One statement of a hook or a macro, with what its one scan showed.

use super::UserSql;
use crate::sql;

#[derive(Debug, Clone)]
pub struct Statement {
    /// It has at least one token, and no closing semicolon.
    pub sql: UserSql,
    pub role: Role,
    /// Its syntax tree shows that it only returns rows.
    pub only_reads: bool,
    /// The indexes and constraints that it makes, by their stored names.
    pub index_names: Vec<String>,
}

/// What a statement means to the script around it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Ordinary,
    /// It changes a setting or makes a temporary object.
    PreparesSession,
    /// It only begins or commits a transaction.
    MarksTransaction,
    /// It rolls back, or sets or releases a savepoint.
    BreaksTransaction,
    /// The engine refuses it inside a transaction.
    StandsAlone,
    /// It runs code that may commit, where no transaction is open around it.
    MayCommit,
    /// It sets, releases or goes back to a savepoint, on an engine whose scripts can do that.
    Savepoint,
    /// It may change how long the statements after it may take.
    SetsTimeout(Timeout),
}

/// What becomes of a timeout that a statement sets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Timeout {
    /// It ends with the transaction, or the compile cannot tell.
    Local,
    /// It lasts as long as the session, and the statement does nothing else.
    Lasting,
    /// The session's default holds again.
    Reset,
    /// It is meant for a statement outside any transaction, which the script cannot give one.
    OutOfReach,
}

impl Statement {
    pub fn text(&self) -> &str {
        self.sql.as_str()
    }

    /// Its tokens. This does not scan the text again.
    pub fn scanned(&self) -> sql::Statement<'_> {
        self.sql.as_statement()
    }

    pub fn sets_timeout(&self) -> bool {
        matches!(self.role, Role::SetsTimeout(_))
    }

    /// Keeps in `lasting` the statement whose timeout holds for the session once this one has run.
    pub fn update_timeout(&self, lasting: &mut Option<Self>) {
        match self.role {
            Role::SetsTimeout(Timeout::Lasting) if self.sql.is_fixed() => {
                *lasting = Some(self.clone());
            }
            Role::SetsTimeout(Timeout::Reset) => *lasting = None,
            _ => {}
        }
    }

    /// Whether its first word is one of `words`, which spaces separate.
    pub fn starts_with_any(&self, words: &str) -> bool {
        self.scanned().starts_with_any(words)
    }

    /// Whether `word` is anywhere in it but its comments. Strings count, since one may be the body
    /// of a block.
    pub fn mentions(&self, word: &str) -> bool {
        let tokens = self.sql.tokens();
        tokens
            .iter()
            .any(|token| token.text.to_lowercase().contains(word))
    }
}
