//! The tables that `group_by` gives, each under its key.
//!
//! See <https://agate.readthedocs.io/en/latest/api/tableset.html>.

use std::sync::Arc;

use minijinja::value::{Enumerator, Object, ObjectRepr};
use minijinja::{ErrorKind, State};

use crate::jinja::{Args, Map, Outcome, Value, bound_method, is_among, lacking, lacks, python};

/// Each of these calls the method of its name on every table.
const ON_EACH_TABLE: &str = "distinct exclude group_by limit order_by select where";
const OF_A_MAPPING: &str = "dict get items keys values";
const LACKING: &str = "\
    aggregate bar_chart bins column_chart compute denormalize find from_csv from_json having homogenize join \
    line_chart merge normalize pivot print_structure scatterplot to_csv to_json";

#[derive(Debug)]
pub(super) struct TableSet {
    pub key_name: Value,
    pub keys: Vec<Value>,
    pub tables: Vec<Value>,
}

impl TableSet {
    fn entries(&self) -> impl Iterator<Item = (Value, Value)> {
        self.keys.iter().cloned().zip(self.tables.iter().cloned())
    }

    fn table(&self, key: &Value) -> Option<Value> {
        let position = self.keys.iter().position(|known| known == key)?;
        self.tables.get(position).cloned()
    }
}

impl Object for TableSet {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        // A whole number is a position, even where the keys are numbers.
        if key.is_integer() {
            return self.tables.get(key.as_usize()?).cloned();
        }
        if let Some(table) = self.table(key) {
            return Some(table);
        }

        let name = key.as_str()?;
        match name {
            "key_name" => Some(self.key_name.clone()),
            "column_names" => self.tables.first()?.get_attr(name).ok(),
            "column_types" | "key_type" => Some(lacking(&format!("TableSet.{name}"))),
            _ => {
                let is_method = [ON_EACH_TABLE, OF_A_MAPPING, LACKING]
                    .iter()
                    .any(|names| is_among(names, name));
                is_method.then(|| bound_method(Value::from_dyn_object(self.clone()), name))
            }
        }
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.tables.len())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        match method {
            "keys" => Ok(python::tuple(self.keys.clone())),
            "values" => Ok(python::tuple(self.tables.clone())),
            "items" => Ok(python::tuple(
                self.entries()
                    .map(|(key, table)| python::tuple([key, table])),
            )),
            "dict" => Ok(Value::from_object(self.entries().collect::<Map>())),
            "get" => {
                let args = Args::new(args);
                let found = self.table(&args.need(0, "key")?);
                Ok(found.unwrap_or_else(|| super::default_of(&args)))
            }
            _ if is_among(ON_EACH_TABLE, method) => {
                let mut tables = vec![];
                for table in &self.tables {
                    tables.push(table.call_method(state, method, args)?);
                }
                Ok(Value::from_object(Self {
                    key_name: self.key_name.clone(),
                    keys: self.keys.clone(),
                    tables,
                }))
            }
            _ if is_among(LACKING, method) => Err(lacks(&format!("TableSet.{method}"))),
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }
}
