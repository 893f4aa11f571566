//! Writing a command as a line for the shell.

use std::path::Path;

use super::stages::Stage;
use crate::manifest::Manifest;
use crate::options::Options;
use crate::output::shell_word;

/// How the diff was asked for. Its commands repeat that.
#[derive(Debug, Clone, Copy)]
pub struct Invocation<'a> {
    pub options: &'a Options,
    pub revision: Option<&'a str>,
    pub snapshot_dir: Option<&'a Path>,
}

impl Invocation<'_> {
    pub(super) fn migrate(&self, manifest: &Manifest) -> String {
        let mut line = String::from("delsert migrate");
        push_flag(&mut line, "--base", self.revision);
        push_flag(
            &mut line,
            "--snapshot-dir",
            self.snapshot_dir.and_then(Path::to_str),
        );
        self.push_project(&mut line);

        let criteria = &self.options.criteria;
        push_flag(&mut line, "--selector", criteria.selector.as_deref());
        for selector in &criteria.select {
            push_flag(&mut line, "--select", Some(selector));
        }
        for selector in &criteria.exclude {
            push_flag(&mut line, "--exclude", Some(selector));
        }
        format!("{line} | {}", client(manifest))
    }

    pub(super) fn compile(
        &self,
        manifest: &Manifest,
        selectors: &[String],
        stage: &Stage,
        runs_tests: bool,
    ) -> String {
        let mut line = String::from("delsert compile --stdout");
        self.push_project(&mut line);
        if self.options.standalone {
            line += " --standalone";
        }
        if self.options.test_before_commit {
            line += " --test-before-commit";
        }
        if !runs_tests {
            line += " --exclude-resource-type test unit_test";
        }
        if stage.is_refresh {
            line += " --full-refresh";
        }

        let words: Vec<String> = selectors.iter().map(|it| word(it)).collect();
        format!("{line} -s {} | {}", words.join(" "), client(manifest))
    }

    fn push_project(&self, line: &mut String) {
        let options = self.options;
        for (flag, value) in [
            (
                "--project-dir",
                options.project_dir.to_str().filter(|it| *it != "."),
            ),
            (
                "--profiles-dir",
                options.profiles_dir.as_deref().and_then(Path::to_str),
            ),
            ("--profile", options.profile.as_deref()),
            ("--target", options.target.as_deref()),
            ("--dialect", options.dialect.as_deref()),
            ("--schema", options.schema.as_deref()),
            ("--database", options.database.as_deref()),
            ("--vars", options.vars.as_deref()),
            (
                "--catalog",
                options.catalog.as_deref().and_then(Path::to_str),
            ),
        ] {
            push_flag(line, flag, value);
        }
    }
}

fn push_flag(line: &mut String, flag: &str, value: Option<&str>) {
    if let Some(value) = value {
        let separator = if value.starts_with('-') { '=' } else { ' ' };
        *line += &format!(" {flag}{separator}{}", word(value));
    }
}

/// The engine's own client, with the profile's file if it needs one.
fn client(manifest: &Manifest) -> String {
    let client = &manifest.dialect.facts().client;
    let Some((program, _)) = client.opens_file else {
        return client.command.unwrap_or_default().to_owned();
    };
    match manifest.database_file() {
        Some(file) => format!("{program} {}", word(&file)),
        None => format!("{program} \"${{DATABASE_FILE:?}}\""),
    }
}

/// One word to the shell, on one line, and in quotes only if it needs them.
fn word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+./:,".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    if !text.contains(|c: char| c.is_control()) {
        return shell_word(text);
    }

    let mut escaped = String::new();
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if byte != b'\\' => escaped.push(byte.into()),
            _ => escaped += &format!("\\0{byte:03o}"),
        }
    }
    format!("\"$(printf %b {})\"", shell_word(&escaped))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_has_quotes_only_if_it_needs_them() {
        assert_eq!(word("sales+"), "sales+");
        assert_eq!(word("$(a) b"), "'$(a) b'");
        assert_eq!(word("a: 1\nb: 2"), r#""$(printf %b 'a: 1\0012b: 2')""#);
    }
}
