//! A digest that changes with any file of the project and its packages.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use twox_hash::XxHash3_128;

use super::{Project, Role};
use crate::diagnostic::{Diagnostic, Result};

impl Project {
    pub fn digest_of_files(&self) -> Result<String> {
        let mut hasher = XxHash3_128::new();
        let mut sources: Vec<_> = self.selectors.iter().map(|(source, _)| source).collect();
        for package in &self.packages {
            sources.push(&package.project_file);
            sources.extend(package.files.iter().map(|file| &file.source));

            for seed in package.files.iter().filter(|it| it.role == Role::Seed) {
                add_file(&mut hasher, &seed.on_disk)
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

fn add_file(hasher: &mut XxHash3_128, path: &Path) -> io::Result<()> {
    let mut reader = BufReader::new(File::open(path)?);
    loop {
        let bytes = reader.fill_buf()?;
        if bytes.is_empty() {
            return Ok(());
        }
        hasher.write(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
}
