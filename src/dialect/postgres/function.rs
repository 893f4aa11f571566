//! A SQL function: <https://www.postgresql.org/docs/current/sql-createfunction.html>.

use super::Postgres;
use super::block::Block;
use super::routines::Name;
use super::values::Quote;
use crate::dialect::{Dialect, standard};
use crate::ir::spec::{Function, Volatility};
use crate::ir::{FunctionDefinition, Sql};

impl Block<'_> {
    pub fn define(&mut self, function: &FunctionDefinition) {
        let signature = &function.signature;
        let head = format!(
            "create or replace function {}({})\n{}  returns {} language sql{} as ",
            self.target(),
            arguments(signature),
            self.margin(),
            signature.returns,
            volatility(signature)
        );

        let mut body = Sql::from("");
        for (at, statement) in function.body.iter().enumerate() {
            body = body.then(if at == 0 { "" } else { ";\n" }).then(statement);
        }

        // The server quotes the body, which may hold values that only the run knows.
        let routine = self.routine(Name::DefineFunction);
        let target = Postgres.literal(&self.target());
        self.line(&format!("call {routine}({target},"));
        self.start("  ");
        self.text(Quote::Sql, &standard::quoting_config(&Postgres, &head));
        self.more(" || quote_literal(");
        self.text_between(Quote::Model, "\n", &body, "\n");
        self.more("));\n");

        if signature.persists_docs
            && let Some(description) = &function.description
        {
            self.describe_function(signature, description);
        }
    }

    fn describe_function(&mut self, signature: &Function, description: &str) {
        let types: Vec<&str> = signature
            .arguments
            .iter()
            .map(|it| &*it.data_type)
            .collect();
        self.execute(&format!(
            "comment on function {}({}) is {}",
            self.target(),
            types.join(", "),
            Postgres.literal(description)
        ));
    }
}

fn arguments(signature: &Function) -> String {
    let mut arguments = vec![];
    for argument in &signature.arguments {
        let mut text = format!("{} {}", argument.name, argument.data_type);
        if let Some(default) = &argument.default {
            text += &format!(" default {default}");
        }
        arguments.push(text);
    }
    arguments.join(", ")
}

fn volatility(signature: &Function) -> &'static str {
    match signature.volatility {
        Some(Volatility::Deterministic) => " immutable",
        Some(Volatility::Stable) => " stable",
        Some(Volatility::NonDeterministic) => " volatile",
        None => "",
    }
}
