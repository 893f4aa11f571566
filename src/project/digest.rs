//! A digest that changes with any file of the project and its packages.

use twox_hash::XxHash3_128;

use super::{Project, Role};
use crate::diagnostic::{Diagnostic, Result};
use crate::seed;

impl Project {
    pub fn digest_of_files(&self) -> Result<String> {
        let mut hasher = XxHash3_128::new();
        let mut sources: Vec<_> = self.selectors.iter().map(|(source, _)| source).collect();
        for package in &self.packages {
            sources.push(&package.project_file);
            sources.extend(package.files.iter().map(|file| &file.source));

            for seed in package.files.iter().filter(|it| it.role == Role::Seed) {
                seed::hash_file(&mut hasher, &seed.on_disk)
                    .map_err(|error| Diagnostic::io("read", &seed.on_disk, error))?;
            }
        }

        for source in sources {
            for text in [&*source.path, "\0", &*source.text, "\0"] {
                hasher.write(text.as_bytes());
            }
        }
        Ok(format!("{:032x}", hasher.finish_128()))
    }
}
