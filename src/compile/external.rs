//! Rendering the location and the options of an external model's file.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::host::NodeHost;
use crate::diagnostic::Result;
use crate::ir::ExternalFile;
use crate::jinja::{Mode, Template};
use crate::manifest::{Node, NodeId};

/// `None` for a node that is no external model.
pub(super) fn file_of(host: &Arc<NodeHost>, node: &Node) -> Result<Option<ExternalFile>> {
    let Some(mut file) = node.spec.external().cloned() else {
        return Ok(None);
    };
    let render = |text: &str| -> Result<String> {
        let template = Template::detached(text, node.place.clone());
        Ok(host
            .session
            .settled(host.render(Mode::Execute).text(&template)?))
    };

    for (_, value) in &mut file.options {
        *value = render(value)?;
    }
    file.location = match file.location.as_str() {
        "" => {
            let root = host.compiler.manifest.profile.external_root.clone()?;
            file.default_location(&root, &node.relation.identifier)
        }
        given => render(given)?,
    };
    Ok(Some(file))
}

impl NodeHost {
    /// The statements that make a view for each external model that the run reads and does not build.
    pub fn upstream_external_views(&self) -> Result<Vec<String>> {
        let manifest = &self.compiler.manifest;
        let is_selected = |id: &NodeId| self.compiler.selected[id.0];
        let mut inputs: BTreeSet<NodeId> = BTreeSet::new();
        for id in manifest.ids().filter(is_selected) {
            inputs.extend(manifest[id].parents.iter().filter(|id| !is_selected(id)));
        }

        let mut statements = vec![];
        for id in inputs {
            let node = &manifest[id];
            if node.is_deferred() {
                continue;
            }
            let host = NodeHost::new(&self.compiler, id, &self.session, None);
            if let Some(file) = file_of(&host, node)? {
                node.config_faults.check_script()?;
                statements.extend(
                    self.dialect()
                        .view_on_file(&node.relation.stored(self.syntax()), &file)?,
                );
            }
        }
        Ok(statements)
    }
}
