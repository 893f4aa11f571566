//! The node that stands for the template of `show --inline`.

use super::node::Declaration;
use super::{Node, Resource};
use crate::diagnostic::SourceFile;
use crate::jinja::Template;
use crate::project::Project;

/// As in dbt.
const NAME: &str = "inline_query";
/// What messages give as its file.
const PATH: &str = "--inline";

/// It is an analysis of the root project.
pub(super) fn declare(template: &str, project: &Project) -> Node {
    let package = &project.root().name;
    let file = SourceFile::new(PATH, template);
    Node::new(Declaration {
        name: NAME.into(),
        package: package.as_str().into(),
        fqn: vec![package.clone(), NAME.into()],
        path: PATH.into(),
        script_path: String::new(),
        place: file.start(),
        resource: Resource::Analysis(Template::of_file(&file)),
    })
}

impl Node {
    pub fn is_inline(&self) -> bool {
        self.path == PATH
    }
}
