//! A small project as data, which a change can edit and keep valid, and its files.

use crate::workspace::Workspace;

pub const INTEGER: &str = "integer";
pub const MONEY: &str = "numeric(14, 2)";
pub const TEXT: &str = "text";

#[derive(Clone)]
pub struct Project {
    /// Parents come first.
    pub models: Vec<Model>,
    /// The factor in the macro `gross`.
    pub vat: &'static str,
    pub macro_has_comment: bool,
    /// The var that a column reads.
    pub large: u32,
    /// The var that a filter reads.
    pub least: u32,
    /// The lines of the seed `regions`, in cells.
    pub regions: Vec<Vec<&'static str>>,
}

/// The raw table that a model descends from.
#[derive(Clone, Copy, PartialEq, Default)]
pub enum Feed {
    /// Its rows come late and change, so a model needs a key and a lookback.
    #[default]
    Orders,
    /// It only grows.
    Events,
    Customers,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Kind {
    #[default]
    View,
    Ephemeral,
    Table,
    Incremental,
    Snapshot,
}

#[derive(Clone, Default)]
pub struct Model {
    pub name: String,
    /// Its name before any change.
    pub first_name: String,
    pub alias: Option<String>,
    pub feed: Feed,
    pub kind: Kind,
    /// Without one it reads its feed.
    pub parent: Option<String>,
    pub columns: Vec<Column>,
    pub selects_star: bool,
    /// How it joins `regions`.
    pub join: Option<&'static str>,
    pub filters: Vec<String>,
    pub groups_by_day: bool,

    pub key: Vec<&'static str>,
    pub strategy: &'static str,
    /// In days.
    pub lookback: u32,
    pub on_schema_change: &'static str,
    pub indexes: Vec<&'static str>,
    pub has_contract: bool,
    /// The constraints on `day`, in YAML.
    pub constraints: Vec<&'static str>,
    /// The severity of its test, if it has one.
    pub test: Option<&'static str>,
    /// More arguments of `config()`.
    pub settings: Vec<&'static str>,

    pub is_one_line: bool,
    pub has_comment: bool,
    pub imports_in_cte: bool,
    pub ends_in_cte: bool,
    pub table_alias: &'static str,
}

#[derive(Clone)]
pub struct Column {
    pub name: String,
    /// The parent's column that it reads, if any.
    pub input: Option<String>,
    /// Its expression, with `$` for the input.
    pub formula: String,
    /// Its type, unless that is the input's.
    pub data_type: Option<&'static str>,
}

impl Column {
    pub fn passed_on(name: &str) -> Self {
        Self {
            name: name.into(),
            input: Some(name.into()),
            formula: "$".into(),
            data_type: None,
        }
    }

    pub fn computed(
        name: &str,
        input: Option<&str>,
        formula: &str,
        data_type: &'static str,
    ) -> Self {
        Self {
            name: name.into(),
            input: input.map(Into::into),
            formula: formula.into(),
            data_type: Some(data_type),
        }
    }
}

impl Feed {
    fn table(self) -> &'static str {
        match self {
            Self::Orders => "raw_orders",
            Self::Events => "raw_events",
            Self::Customers => "raw_customers",
        }
    }
}

impl Project {
    pub fn parent_of(&self, model: &Model) -> Option<&Model> {
        self.models
            .iter()
            .find(|it| Some(&it.name) == model.parent.as_ref())
    }

    pub fn type_of(&self, model: &Model, column: &Column) -> &'static str {
        if let Some(data_type) = column.data_type {
            return data_type;
        }
        let parent = self.parent_of(model).unwrap();
        self.type_of(
            parent,
            parent.column(column.input.as_ref().unwrap()).unwrap(),
        )
    }

    /// Spreads new columns through each `*`, and takes out the columns whose input is gone.
    pub fn settle(&mut self) {
        for index in 0..self.models.len() {
            let Some(parent) = self.parent_of(&self.models[index]).cloned() else {
                continue;
            };
            let model = &mut self.models[index];
            if model.selects_star {
                model.columns = parent
                    .columns
                    .iter()
                    .map(|it| Column::passed_on(&it.name))
                    .collect();
            }
            model.columns.retain(|it| {
                it.input
                    .as_ref()
                    .is_none_or(|input| parent.column(input).is_some())
            });
        }
    }

    pub fn write(&self, workspace: &Workspace) {
        for folder in ["models", "snapshots"] {
            workspace.write(&format!("{folder}/.keep"), "");
            std::fs::remove_dir_all(workspace.path(folder)).unwrap();
        }

        let vars = format!("{{large: {}, least: {}}}", self.large, self.least);
        workspace.write(
            "dbt_project.yml",
            format!("name: shop\nprofile: shop\nvars: {vars}\n"),
        );

        let comment = if self.macro_has_comment {
            "/* with tax */ "
        } else {
            ""
        };
        let body = format!("{comment}cast({{{{ net }}}} * {} as {MONEY})", self.vat);
        workspace.write(
            "macros/gross.sql",
            format!("{{% macro gross(net) %}}{body}{{% endmacro %}}\n"),
        );

        let lines: Vec<String> = self
            .regions
            .iter()
            .map(|cells| cells.join(",") + "\n")
            .collect();
        workspace.write("seeds/regions.csv", lines.concat());

        let mut properties = String::from(
            "sources:\n- name: raw\n  schema: raw\n  \
             tables: [{name: raw_orders}, {name: raw_events}, {name: raw_customers}]\nmodels:\n",
        );
        for model in &self.models {
            let name = &model.name;
            let text = format!("{{{{ config({}) }}}}\n{}\n", model.config(), model.query());
            if model.kind == Kind::Snapshot {
                let block = format!("{{% snapshot {name} %}}\n{text}{{% endsnapshot %}}\n");
                workspace.write(&format!("snapshots/{name}.sql"), block);
            } else {
                workspace.write(&format!("models/{name}.sql"), text);
                properties += &self.properties(model);
            }
        }
        workspace.write("models/properties.yml", properties);
    }

    fn properties(&self, model: &Model) -> String {
        let mut yaml = format!("- name: {}\n  columns:\n", model.name);
        for column in &model.columns {
            if !model.has_contract && column.name != "day" {
                continue;
            }

            yaml += &format!("  - name: {}\n", column.name);
            if model.has_contract {
                yaml += &format!("    data_type: {}\n", self.type_of(model, column));
            }
            if column.name != "day" {
                continue;
            }
            if model.has_contract {
                yaml += &format!("    constraints: [{}]\n", model.constraints.join(", "));
            }
            if let Some(severity) = model.test {
                yaml += &format!(
                    "    data_tests: [{{not_null: {{config: {{severity: {severity}}}}}}}]\n"
                );
            }
        }
        yaml
    }
}

impl Model {
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|it| it.name == name)
    }

    pub fn relation(&self) -> &str {
        self.alias.as_ref().unwrap_or(&self.name)
    }

    /// Whether its table outlives a run.
    pub fn is_stored(&self) -> bool {
        matches!(self.kind, Kind::Incremental | Kind::Snapshot)
    }

    /// Whether its key or its lookback no longer copes with orders that change or come late.
    pub fn mishandles_orders(&self) -> bool {
        let loads_orders = self.kind == Kind::Incremental && self.feed == Feed::Orders;
        loads_orders && (self.key != ["id"] || self.lookback < 2)
    }

    fn config(&self) -> String {
        let mut settings = vec![];
        match self.kind {
            Kind::View => settings.push("materialized='view'".into()),
            Kind::Ephemeral => settings.push("materialized='ephemeral'".into()),
            Kind::Table => settings.push("materialized='table'".into()),
            Kind::Incremental => {
                settings.push("materialized='incremental'".into());
                settings.push(format!("on_schema_change='{}'", self.on_schema_change));
                if self.key.is_empty() {
                    settings.push("incremental_strategy='append'".into());
                } else {
                    settings.push(format!("incremental_strategy='{}'", self.strategy));
                    settings.push(format!("unique_key={:?}", self.key));
                }
            }
            Kind::Snapshot => {
                settings.push(format!(
                    "unique_key='id', updated_at='day', strategy='{}'",
                    self.strategy
                ));
                if self.strategy == "check" {
                    settings.push("check_cols='all'".into());
                }
            }
        }

        if let Some(alias) = &self.alias {
            settings.push(format!("alias='{alias}'"));
        }
        if self.has_contract {
            settings.push("contract={'enforced': true}".into());
        }
        if !self.indexes.is_empty() {
            let indexes: Vec<String> = self
                .indexes
                .iter()
                .map(|it| format!("{{'columns': ['{it}']}}"))
                .collect();
            settings.push(format!("indexes=[{}]", indexes.join(", ")));
        }
        settings.extend(self.settings.iter().map(ToString::to_string));
        settings.join(", ")
    }

    fn query(&self) -> String {
        let mut ctes = vec![];
        let mut input = match &self.parent {
            Some(parent) => format!("{{{{ ref('{parent}') }}}}"),
            None => format!("{{{{ source('raw', '{}') }}}}", self.feed.table()),
        };
        if self.imports_in_cte {
            ctes.push(format!("imported as (\nselect * from {input}\n)"));
            input = "imported".into();
        }

        let mut query = self.select_from(&input);
        if self.ends_in_cte {
            ctes.push(format!("result as (\n{query}\n)"));
            query = "select * from result".into();
        }
        if !ctes.is_empty() {
            query = format!("with {}\n{query}", ctes.join(",\n"));
        }

        if self.is_one_line {
            query = query.replace('\n', " ").replace("select ", "SELECT ");
        }
        if self.has_comment {
            query = format!("-- Finance reads this.\n{query}");
        }
        query
    }

    fn select_from(&self, input: &str) -> String {
        let alias = self.table_alias;
        let mut items = vec![];
        for column in &self.columns {
            let input = column.input.as_deref().unwrap_or_default();
            let expression = column.formula.replace('$', &format!("{alias}.{input}"));
            if column.formula == "$" && input == column.name {
                items.push(expression);
            } else {
                items.push(format!("{expression} as {}", column.name));
            }
        }
        if self.selects_star {
            items = vec![format!("{alias}.*")];
        }

        let mut select = format!("select\n  {}\nfrom {input} as {alias}", items.join(",\n  "));
        if let Some(join) = self.join {
            select += &format!(
                "\n{join} join {{{{ ref('regions') }}}} as r on r.region_id = {alias}.region_id"
            );
        }

        let mut keyword = "where";
        for filter in &self.filters {
            select += &format!("\n{keyword} {alias}.{filter}");
            keyword = "and";
        }
        if self.kind == Kind::Incremental {
            let mut bound = String::from("(select max(day) from {{ this }})");
            if self.lookback > 0 {
                bound += &format!(" - {}", self.lookback);
            }
            select += &format!(
                "\n{{% if is_incremental() %}}\n{keyword} {alias}.day > {bound}\n{{% endif %}}"
            );
        }

        if self.groups_by_day {
            select += &format!("\ngroup by {alias}.day");
        }
        select
    }
}
