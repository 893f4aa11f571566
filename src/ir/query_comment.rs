//! The project's `query-comment`, as one node's statements carry it.

#[derive(Debug, Clone)]
pub struct QueryComment {
    /// With its marks, and on one line.
    pub sql: String,
    /// It follows the statement.
    pub append: bool,
}

impl QueryComment {
    /// `None` for a blank text. Nothing in the text can end the comment, open another, or begin a
    /// line that a client would take for a command.
    pub fn new(text: &str, append: bool) -> Option<Self> {
        let line = text.replace(char::is_control, " ");
        let line = line.trim().replace("*/", "* /").replace("/*", "/ *");
        if line.is_empty() {
            return None;
        }
        Some(Self {
            sql: format!("/* {line} */"),
            append,
        })
    }

    /// What goes before and after a statement, which may end in a comment of its own.
    pub fn around(&self) -> [String; 2] {
        if self.append {
            [String::new(), format!("\n{}", self.sql)]
        } else {
            [format!("{} ", self.sql), String::new()]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_leaves_the_comment() {
        let sql = |text| QueryComment::new(text, false).map(|it| it.sql);

        assert_eq!(sql("a */*/ b\n\\q *").unwrap(), "/* a * / * / b \\q * */");
        assert_eq!(sql(" \n"), None);
    }
}
