//! Models, and the step that builds any relation anew.

use super::Planner;
use crate::compile::Branch;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Build, Condition, Content, Definition, Export, FIRST_BUILD, Guarded, Step};
use crate::sql::{Columns, RelationKind};

impl Planner<'_> {
    pub(super) fn model(&mut self, branches: &[Guarded<Branch>]) -> Result<()> {
        for columns in branches.iter().filter_map(|it| it.item.columns.as_ref()) {
            self.refuse_repeated_columns(columns)?;
        }
        if let Some(model) = self.node.spec.incremental() {
            return self.incremental(model, branches);
        }

        if self.node.spec.skips_existing {
            return self.build_model(&[FIRST_BUILD], branches);
        }
        if self.node.spec.is_protected {
            self.steps.push(Step::Protect(format!(
                "{} is a table, and `full_refresh: false` forbids replacing it; \
                 drop it, or take that config off `{}`",
                self.relation,
                self.node.label()
            )));
        }
        self.build_model(&[], branches)
    }

    fn refuse_repeated_columns(&self, columns: &Columns) -> Result<()> {
        for column in columns.iter() {
            let first = columns.find(&column.name, self.dialect.syntax());
            if first.is_some_and(|first| !std::ptr::eq(first, column)) {
                let model = self.node.label();
                let message = format!("`{model}` selects two columns named `{}`", column.name);
                return Err(Diagnostic::error(message)
                    .at(self.node.place.find(&column.name))
                    .help("give one of them an alias"));
            }
        }
        Ok(())
    }

    /// Builds the relation from the model's query, under its contract if it has one.
    pub(super) fn build_model(
        &mut self,
        when: &[Condition],
        branches: &[Guarded<Branch>],
    ) -> Result<()> {
        let kind = self.node.builds().unwrap_or(RelationKind::Table);
        let definition = self
            .contract_definition()?
            .filter(|_| self.node.spec.stores_rows());
        let query = self.under_contract(when, branches)?;
        self.build(when, kind, Content::Query(query), definition)
    }

    pub(super) fn build(
        &mut self,
        when: &[Condition],
        kind: RelationKind,
        content: Content,
        definition: Option<Definition>,
    ) -> Result<()> {
        self.refuse_unfit_name(&self.relation.schema)?;
        self.refuse_unfit_name(&self.relation.identifier)?;

        let build = Build {
            kind,
            content,
            definition,
            indexes: self.indexes()?,
            on_index_change: self.node.spec.on_index_change,
            unlogged: self.node.spec.unlogged,
            properties: self.node.spec.properties.clone(),
            reads_as_invoker: self.node.spec.reads_as_invoker,
            export: self.export(),
        };
        self.steps.push_when(when, Step::Build(build));
        Ok(())
    }

    pub(super) fn refuse_unfit_name(&self, name: &str) -> Result<()> {
        let facts = self.dialect.facts();
        if (facts.name_fits)(name) && !name.is_empty() && !name.contains('\0') {
            return Ok(());
        }
        let message = format!(
            "`{name}` is too long or too odd for a name on {}",
            facts.name
        );
        Err(Diagnostic::error(message).help("set a shorter `alias` or `schema`"))
    }

    fn export(&self) -> Option<Box<Export>> {
        Some(Box::new(Export {
            file: self.compiled.file.clone()?,
            columns: self.compiled.columns.clone(),
        }))
    }
}
