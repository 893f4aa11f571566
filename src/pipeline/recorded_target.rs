//! Compiling for the target of the snapshots, so that a developer's own default does not change them all.

use std::path::PathBuf;

use super::Baseline;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, listed};
use crate::dialect;
use crate::diff::recorded_targets;
use crate::options::Options;
use crate::project::Project;

impl Baseline {
    /// The options with the target that the snapshots record, unless the user chose one.
    pub fn with_recorded_target(&self, mut options: Options) -> Result<Options> {
        if options.target.is_some() {
            return Ok(options);
        }
        let Some(dir) = self.dir_before_loading(&options)? else {
            return Ok(options);
        };

        let mut recorded = recorded_targets(&dir);
        if recorded.len() > 1 {
            let error = Diagnostic::error(format!(
                "the snapshots in {} are of several targets: {}",
                dir.display(),
                listed(&recorded)
            ));
            return Err(
                error.help("record them all for one, with `delsert snapshot --target NAME`")
            );
        }

        options.target = recorded.pop_first();
        options.target_is_recorded = options.target.is_some();
        Ok(options)
    }

    /// Each dialect has a folder, and the target decides the dialect. Of several folders, it is that
    /// of the default target.
    fn dir_before_loading(&self, options: &Options) -> Result<Option<PathBuf>> {
        let root = self.root(options);
        if let Some(dialect) = &options.dialect {
            return Ok(Some(root.join(dialect)));
        }

        let folders = dialect::names().map(|name| root.join(name));
        let mut folders: Vec<PathBuf> = folders.filter(|dir| dir.is_dir()).collect();
        if folders.len() <= 1 {
            return Ok(folders.pop());
        }

        let project = Project::load(options, &Diagnostics::default())?;
        Ok(Some(root.join(project.profile.dialect.facts().name)))
    }
}
