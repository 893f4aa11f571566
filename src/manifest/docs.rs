//! The project's docs blocks, which `doc()` gives to descriptions.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::{Manifest, engine, index};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, locked};
use crate::jinja::{Engine, Host, Library, Mode, Outcome, Template, blocks};
use crate::project::{Project, Role};

#[derive(Debug)]
pub(super) struct Docs {
    by_name: FxHashMap<String, Vec<DocsBlock>>,
    engine: Engine,
}

#[derive(Debug)]
struct DocsBlock {
    package: String,
    template: Template,
}

impl Docs {
    pub fn of_project(project: &Project, engine: &Engine, diagnostics: &Diagnostics) -> Self {
        let mut docs = Self {
            by_name: FxHashMap::default(),
            engine: engine.clone(),
        };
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

    pub fn library(&self) -> &Library {
        &self.engine.globals().library
    }

    fn add(&mut self, name: &str, package: &str, template: Template) {
        let namesakes = self.by_name.entry(name.to_owned()).or_default();
        namesakes.push(DocsBlock {
            package: package.to_owned(),
            template,
        });
    }

    fn find(&self, package: Option<&str>, name: &str, from: &str) -> Result<&DocsBlock> {
        let namesakes = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let candidates = namesakes.iter().map(|block| (&*block.package, block));
        let root = self.library().root();
        index::nearest(candidates, package, [root, from]).ok_or_else(|| {
            let error = Diagnostic::error(format!("there is no docs block named `{name}`"));
            error.suggest(name, self.by_name.keys())
        })
    }

    fn text(&self, block: &DocsBlock, from: &str) -> Result<String> {
        let text = engine::for_settings(&self.engine, from).text(&block.template)?;
        Ok(text.trim().to_owned())
    }

    /// A description in the package `from`, rendered, and the unique ids of the blocks in it.
    pub fn describe(
        self: &Arc<Self>,
        description: &Template,
        from: &str,
    ) -> Result<(String, Vec<String>)> {
        let host = Arc::new(DescriptionHost {
            docs: self.clone(),
            package: from.to_owned(),
            used: Mutex::default(),
        });
        let render = self.engine.with(host.clone(), from, Mode::Setting);
        let text = render.text(description)?;

        let used = locked(&host.used).clone();
        Ok((text, used))
    }
}

struct DescriptionHost {
    docs: Arc<Docs>,
    package: String,
    used: Mutex<Vec<String>>,
}

impl Host for DescriptionHost {
    fn doc(&self, package: Option<&str>, name: &str) -> Outcome {
        let block = self.docs.find(package, name, &self.package)?;
        locked(&self.used).push(format!("doc.{}.{name}", block.package));
        Ok(self.docs.text(block, &self.package)?.into())
    }
}

impl Manifest {
    /// The text of a docs block, as seen from a node of the package `from`.
    pub fn doc(&self, package: Option<&str>, name: &str, from: &str) -> Result<String> {
        let docs = &self.values.surroundings.docs;
        docs.text(docs.find(package, name, from)?, from)
    }
}
