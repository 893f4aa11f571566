//! The `data_type` of a result's column. A cell's own kind shows what agate would make of it.
//!
//! See <https://agate.readthedocs.io/en/latest/api/data_types.html>.

use std::fmt;
use std::sync::Arc;

use minijinja::State;
use minijinja::value::{Object, ObjectRepr};

use crate::jinja::python::Decimal;
use crate::jinja::{Args, Outcome, Value, lacking, lacks};

#[derive(Debug)]
pub(super) struct DataType;

impl Object for DataType {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        Some(lacking(&format!("DataType.{key}")))
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        if method != "jsonify" {
            return Err(lacks(&format!("DataType.{method}")));
        }

        let cell = Args::new(args).need(0, "d")?;
        if cell.downcast_object_ref::<Decimal>().is_some() {
            return Ok(cell.to_string().parse::<f64>().map_or(cell, Value::from));
        }
        // The only other objects in a result are dates and times.
        if cell.as_object().is_some() {
            return cell.call_method(state, "isoformat", &[]);
        }
        Ok(cell)
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("<agate.data_types.DataType object>")
    }
}
