//! The values of selectors, which may have the wildcards `*`, `?` and `[...]`.

use globset::{GlobBuilder, GlobMatcher};

/// A pattern for names. Its wildcards match any characters.
pub(super) struct Pattern {
    text: String,
    /// `None` if the text has no wildcards, or is not a valid glob. Then it matches only itself.
    glob: Option<GlobMatcher>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self::built(text, &GlobBuilder::new(text))
    }

    fn built(text: &str, builder: &GlobBuilder) -> Self {
        let mut glob = None;
        if text.contains(['*', '?', '['])
            && let Ok(valid) = builder.build()
        {
            glob = Some(valid.compile_matcher());
        }
        Self {
            text: text.to_owned(),
            glob,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has_wildcards(&self) -> bool {
        self.glob.is_some()
    }

    pub fn matches(&self, name: &str) -> bool {
        self.text == name || self.glob.as_ref().is_some_and(|glob| glob.is_match(name))
    }
}

/// A pattern for a file or a folder. Its wildcards do not match a slash.
pub(super) struct PathPattern(Pattern);

impl PathPattern {
    pub fn new(text: &str) -> Self {
        let with_slashes = text.replace('\\', "/");
        let text = with_slashes.trim_start_matches("./").trim_end_matches('/');
        // A closing `**` stands for any number of folders, and none is a number too.
        let text = text.trim_end_matches("/**");
        Self(Pattern::built(
            text,
            GlobBuilder::new(text).literal_separator(true),
        ))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.matches(path)
    }

    /// Those that it matches among the file and the folders that the file is in.
    pub fn matching<'a>(&self, path: &'a str) -> impl Iterator<Item = &'a str> {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        folders
            .chain([path])
            .filter(|part| self.0.text == "." || self.matches(part))
    }

    pub fn covers(&self, path: &str) -> bool {
        self.matching(path).next().is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_that_is_no_valid_glob_matches_itself() {
        assert!(Pattern::new("stg_*").matches("stg_orders"));
        assert!(Pattern::new("a[").matches("a["));
        assert!(!Pattern::new("a[").matches("a"));
    }

    #[test]
    fn a_path_covers_whole_folders_only() {
        let path = "models/staging/orders.sql";
        assert!(PathPattern::new(".\\models\\staging\\").covers(path));
        assert!(PathPattern::new("models/*").covers(path));
        assert!(!PathPattern::new("models/stag").covers(path));
        assert!(!PathPattern::new("models/*.sql").covers(path));
    }
}
