//! A SQL function: <https://trino.io/docs/current/sql/create-function.html>.

use super::Trino;
use super::steps::Statements;
use crate::diagnostic::Result;
use crate::dialect::Dialect;
use crate::ir::FunctionDefinition;
use crate::ir::spec::Volatility;

impl Statements<'_> {
    pub fn define(&mut self, function: &FunctionDefinition) -> Result<()> {
        let signature = &function.signature;
        let [expression] = &function.body[..] else {
            return Err(self.out.lacks("a body of several statements"));
        };

        let mut arguments = vec![];
        for argument in &signature.arguments {
            if argument.default.is_some() {
                return Err(self.out.lacks("an argument's `default_value`"));
            }
            arguments.push(format!("{} {}", argument.name, argument.data_type));
        }

        let name = Trino.name_of(&self.out.plan.relation);
        let mut lines = vec![
            format!(
                "create or replace function {name}({})",
                arguments.join(", ")
            ),
            format!("returns {}", signature.returns),
        ];
        match signature.volatility {
            Some(Volatility::Deterministic) => lines.push("deterministic".into()),
            Some(Volatility::NonDeterministic) => lines.push("not deterministic".into()),
            // Trino has no word for that, and dbt-trino leaves it out too.
            Some(Volatility::Stable) | None => {}
        }
        if let Some(description) = &function.description {
            lines.push(format!("comment {}", Trino.literal(description)));
        }

        let expression = self.out.fixed_query(&expression.into())?;
        lines.push(format!("return\n{expression}"));
        self.out.sql(&lines.join("\n"));
        Ok(())
    }
}
