//! The nodes that SQL, Python and CSV files declare.

use super::{Declarer, nest_under, script_beside};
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
            Role::Snapshots => return self.snapshot_blocks(file),
            _ => return vec![],
        };

        let script = file
            .path
            .rsplit_once('.')
            .map_or(&*file.path, |(stem, _)| stem);
        vec![self.node(file.stem(), resource, file, file.source.start(), script)]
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
