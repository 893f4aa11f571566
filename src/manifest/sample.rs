//! Small projects for unit tests.

use std::fs;

use super::{Manifest, Node};
use crate::diagnostic::Diagnostics;
use crate::options::Options;
use crate::project::Project;

impl Manifest {
    /// The manifest of a project `shop` with these files, for the default engine.
    pub(crate) fn sample(files: &[(&str, &str)]) -> Self {
        Self::sample_with(files, Options::default())
    }

    pub(crate) fn sample_with(files: &[(&str, &str)], options: Options) -> Self {
        Self::sample_on_disk(files, options).0
    }

    /// The files last as long as the folder that comes with the manifest.
    pub(crate) fn sample_on_disk(
        files: &[(&str, &str)],
        mut options: Options,
    ) -> (Self, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in [("dbt_project.yml", "name: shop")].iter().chain(files) {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }

        options.project_dir = folder.path().to_owned();
        let diagnostics = Diagnostics::default();
        let project = Project::load(&options, &diagnostics).unwrap();
        (
            Self::build(project, &options, &diagnostics).unwrap(),
            folder,
        )
    }

    pub(crate) fn labelled(&self, label: &str) -> &Node {
        let found = self.nodes.iter().find(|node| node.label() == label);
        found.unwrap_or_else(|| panic!("there is no node `{label}`"))
    }
}
