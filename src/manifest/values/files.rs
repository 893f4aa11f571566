//! The members that tell of a node's files: its paths and its code.

use std::path::Path;

use super::checksum;
use super::view::{Code, NodeView};
use crate::jinja::{Value, none};
use crate::manifest::Kind;

pub(super) fn member(node: &NodeView, name: &str) -> Option<Value> {
    Some(match name {
        "path" => path(node).into(),
        "original_file_path" if node.kind == Kind::Operation => format!("./{}", node.path).into(),
        "original_file_path" => node.path.as_str().into(),
        "patch_path" => {
            let path = node.entry_path.as_ref();
            let package = node
                .provenance
                .entry_package
                .as_ref()
                .unwrap_or(&node.package);
            path.map(|path| format!("{package}://{path}")).into()
        }
        "root_path" => {
            let dir = std::path::absolute(node.package_dir()).ok()?;
            dir.display().to_string().into()
        }
        "raw_code" => match &node.code {
            Code::File(_) => node.place.file.text.trim().into(),
            Code::Text(text) => text.as_str().into(),
        },
        "checksum" => checksum::of_file(node),
        // The graph is that of the parsed project, of which nothing is compiled yet.
        "build_path" | "compiled_path" => none(),
        _ => return None,
    })
}

/// It starts below `models/` or its like, and is made up for a node that has no file to itself.
fn path(node: &NodeView) -> String {
    let below = &node.path[node.provenance.below..];
    let is_from_yaml = node.entry_path.as_ref() == Some(&node.path);
    match node.kind {
        Kind::Source => node.path.clone(),
        Kind::Analysis => format!("analysis/{below}"),
        Kind::Operation => format!("hooks/{}.sql", node.name),
        Kind::Snapshot if is_from_yaml => format!("{below}/{}.sql", node.name),
        _ => below.to_owned(),
    }
}

impl NodeView {
    pub(super) fn package_dir(&self) -> &Path {
        let mut packages = self.surroundings.packages.iter();
        let own = packages.find(|package| package.name == *self.package);
        own.map_or(Path::new(""), |package| &package.dir)
    }
}
