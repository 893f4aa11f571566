//! The nodes that SQL, Python and CSV files declare.

use super::{Declarer, nest_under, script_beside};
use crate::diagnostic::Diagnostic;
use crate::jinja::{Template, blocks};
use crate::manifest::{Node, Resource};
use crate::project::{File, Role};

impl Declarer<'_> {
    pub(super) fn nodes_of_file(&self, file: &File) -> Vec<Node> {
        let resource = match file.role {
            Role::Model => Resource::Model(Template::of_file(&file.source)),
            Role::PythonModel => Resource::PythonModel,
            Role::Seed => Resource::Seed(file.on_disk.clone()),
            Role::Test => Resource::SingularTest(Template::of_file(&file.source)),
            Role::Function => Resource::Function(Template::of_file(&file.source)),
            Role::ForeignFunction(language) => Resource::ForeignFunction(language),
            Role::Analysis => Resource::Analysis(Template::of_file(&file.source)),
            Role::Snapshots => return self.snapshot_blocks(file),
            _ => return vec![],
        };

        let script = file
            .path
            .rsplit_once('.')
            .map_or(&*file.path, |(stem, _)| stem);
        let mut node = self.node(file.stem(), resource, file, file.source.start(), script);
        if file.role == Role::Analysis {
            node.fqn.insert(1, "analysis".into());
            return vec![node];
        }
        node.is_blank = file.role != Role::Seed && self.is_blank(file);
        vec![node]
    }

    /// An empty file is plainly a placeholder. One with comments may have lost its query by mistake.
    fn is_blank(&self, file: &File) -> bool {
        let text = &file.source.text;
        if text.trim().is_empty() {
            return true;
        }
        if !has_only_comments(text) {
            return false;
        }
        let message = format!("`{}` has only comments, so it is left out", file.stem());
        self.diagnostics
            .push(Diagnostic::warning(message).at(file.source.start()));
        true
    }

    /// A node for each `{% snapshot %}` block.
    fn snapshot_blocks(&self, file: &File) -> Vec<Node> {
        let found = self.diagnostics.keep(blocks::find(&file.source));

        let mut nodes = vec![];
        for block in found.unwrap_or_default() {
            if block.keyword != "snapshot" {
                continue;
            }
            let opening_tag = file.source.at(block.whole.start..block.body.start);
            let resource = Resource::Snapshot(Template::of_range(&file.source, block.body));
            let script = script_beside(file, block.name);

            let mut node = self.node(block.name, resource, file, opening_tag, &script);
            nest_under(&mut node, file.stem());
            nodes.push(node);
        }
        nodes
    }
}

/// Jinja is rendered inside an SQL comment too, so such a comment counts as content.
fn has_only_comments(text: &str) -> bool {
    const COMMENTS: [(&str, &str); 3] = [("{#", "#}"), ("--", "\n"), ("/*", "*/")];

    let mut rest = text.trim_start();
    while let Some((open, close)) = COMMENTS.iter().find(|(open, _)| rest.starts_with(open)) {
        let inside = &rest[open.len()..];
        let (comment, after) = match inside.split_once(close) {
            Some(parts) => parts,
            None if *open == "--" => (inside, ""),
            None => return false,
        };
        if *open != "{#" && (comment.contains("{{") || comment.contains("{%")) {
            return false;
        }
        rest = after.trim_start();
    }
    rest.is_empty()
}

#[cfg(test)]
mod tests {
    use super::has_only_comments;

    #[test]
    fn comments_are_no_content_unless_they_hold_jinja_or_never_end() {
        assert!(has_only_comments("{# {{ old }} #}\n/* a */ -- b"));
        for text in [
            "-- a\nselect 1",
            "-- {{ config(enabled=false) }}",
            "/* a",
            "{# a",
        ] {
            assert!(!has_only_comments(text), "{text}");
        }
    }
}
