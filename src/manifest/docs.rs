//! The project's docs blocks, which `doc()` gives to descriptions.

use rustc_hash::FxHashMap;

use super::{Manifest, engine};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::jinja::{Template, blocks};
use crate::project::{Project, Role};

#[derive(Debug, Default)]
pub(super) struct Docs {
    by_name: FxHashMap<String, Vec<DocsBlock>>,
}

#[derive(Debug)]
struct DocsBlock {
    package: String,
    template: Template,
}

impl Docs {
    pub fn of_project(project: &Project, diagnostics: &Diagnostics) -> Self {
        let mut docs = Self::default();
        for package in &project.packages {
            for file in package.files.iter().filter(|file| file.role == Role::Docs) {
                let found = diagnostics.keep(blocks::find(&file.source));
                for block in found.unwrap_or_default() {
                    if block.keyword == "docs" {
                        let template = Template::of_range(&file.source, block.body);
                        docs.add(block.name, &package.name, template);
                    }
                }
            }
        }
        docs
    }

    fn add(&mut self, name: &str, package: &str, template: Template) {
        let namesakes = self.by_name.entry(name.to_owned()).or_default();
        namesakes.push(DocsBlock {
            package: package.to_owned(),
            template,
        });
    }
}

impl Manifest {
    /// The text of a docs block, as seen from a node of the package `from`.
    pub fn doc(&self, package: Option<&str>, name: &str, from: &str) -> Result<String> {
        let namesakes = self.docs.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let candidates = namesakes.iter().map(|block| (&*block.package, block));
        let Some(block) = self.index.nearest(candidates, package, from) else {
            let error = Diagnostic::error(format!("there is no docs block named `{name}`"));
            return Err(error.suggest(name, self.docs.by_name.keys()));
        };

        let text = engine::for_settings(&self.engine, from).text(&block.template)?;
        Ok(text.trim().to_owned())
    }
}
