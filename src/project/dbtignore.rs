//! The files that a package's .dbtignore leaves out.
//!
//! <https://docs.getdbt.com/reference/dbtignore>

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::read_text;
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::limits;

/// The lines are git's patterns, but dbt weighs them otherwise: the last line that matches a file
/// or any of its folders decides. So each line has a matcher of its own.
#[derive(Default)]
pub(super) struct Ignored(Vec<Gitignore>);

impl Ignored {
    /// `prefix` is what messages put before the paths of the package's files.
    pub fn read(dir: &Path, prefix: &str) -> Result<Self> {
        let path = dir.join(".dbtignore");
        if !path.is_file() {
            return Ok(Self::default());
        }
        let shown = format!("{prefix}.dbtignore");
        let text = read_text(&path, &shown, limits::FILE_BYTES)?;
        Self::parse(&shown, &text)
    }

    fn parse(shown: &str, text: &str) -> Result<Self> {
        let mut lines = vec![];
        for (line, number) in text.lines().zip(1..) {
            let invalid = |error| {
                let place = SourceFile::new(shown, text).line(number);
                Diagnostic::error(format!("this is not a pattern: {error}")).at(place)
            };
            lines.push(matcher(line).map_err(invalid)?);
        }
        Ok(Self(lines))
    }

    /// `path` starts at the package's folder.
    pub fn has(&self, path: &str) -> bool {
        for line in self.0.iter().rev() {
            let found = line.matched_path_or_any_parents(path, false);
            if !found.is_none() {
                return found.is_ignore();
            }
        }
        false
    }
}

fn matcher(line: &str) -> std::result::Result<Gitignore, ignore::Error> {
    // To dbt, indentation means nothing and braces are plain characters.
    let pattern = line.trim_start().replace('{', "[{]").replace('}', "[}]");
    GitignoreBuilder::new("").add_line(None, &pattern)?.build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_line_that_matches_the_file_or_a_folder_decides() {
        let ignored = Ignored::parse("", "*\n!models/\n  old/\n!keep.sql\n{a,b}.sql").unwrap();

        assert!(ignored.has("tests/a.sql"));
        assert!(!ignored.has("models/stock/a.sql"));
        assert!(ignored.has("models/old/a.sql"));
        assert!(!ignored.has("models/old/keep.sql"));
        assert!(ignored.has("models/{a,b}.sql"));
    }
}
