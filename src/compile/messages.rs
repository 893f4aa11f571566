//! What becomes of the lines and warnings of a node's templates.

use super::host::NodeHost;
use super::{Action, Hook};
use crate::diagnostic::{Diagnostic, Level};
use crate::ir::{Guarded, Placeholder, Question, has_placeholders};
use crate::live::{Effect, Message};
use crate::settings::variables;
use crate::sql::RelationKind;

impl NodeHost {
    pub fn print(&self, message: Diagnostic) {
        if self.is_selected() && !has_placeholders(&message.message) {
            self.compiler
                .diagnostics
                .push(message.at(self.node().place.clone()));
        }
    }

    /// Takes what a template logs, or warns of.
    pub fn say(&self, logged: &Diagnostic) {
        let text = self
            .session
            .with_settled_id(without_secrets(&logged.message));
        let mut message = Diagnostic::new(logged.level, text);
        if let Some(event) = logged.event {
            message = message.event(event);
        }
        let Some(judged) = self.compiler.manifest.flags.warnings.apply(message.clone()) else {
            return;
        };
        let text = &judged.message;
        let of_script = match judged.level {
            Level::Info => Effect::Say(text.clone(), false),
            Level::Error => {
                Effect::Say(format!("{text} (this warning is set to be an error)"), true)
            }
            _ => Effect::Say(format!("warning: {text}"), false),
        };

        // What a hook says about its run belongs in the output of that run.
        let is_info = judged.level == Level::Info;
        if self.session.has_figures() || (is_info && self.session.reads_results()) {
            return self.session.say(of_script);
        }

        let message = Message {
            of_compile: message.at(self.node().place.clone()),
            of_script,
        };
        if let Some(message) = self.session.note(message) {
            self.print(message);
        }
    }

    /// Drops the lines that a view logs only if it exists, or only if it does not. A script can find
    /// that out only for a table, and a line of the log is not worth a probe.
    pub fn leave_out_guessed_lines(&self, effects: &mut Vec<Guarded<Effect>>) {
        if self.node().builds() == Some(RelationKind::Table) {
            return;
        }
        let is_guessed = |it: &mut Guarded<Effect>| it.item.is_line() && !it.when.is_empty();
        if effects.extract_if(.., is_guessed).count() > 0 {
            let warning = Diagnostic::warning("some lines that this node logs are left out");
            self.print(warning.note(
                "they depend on whether it exists, which a catalog would tell",
                None,
            ));
        }
    }

    /// Prints what every branch of the templates so far has said.
    pub fn print_messages(&self) {
        for message in self.session.take_messages() {
            self.print(message);
        }
    }
}

/// As dbt does, it hides the value of a secret that has come in by another way than `env_var`.
fn without_secrets(text: &str) -> String {
    let mut hidden = String::new();
    let mut start = 0;
    for (range, _) in Placeholder::all_in(text) {
        hidden += &variables::hide_secrets(&text[start..range.start]);
        start = range.end;
        hidden += &text[range];
    }
    hidden + &variables::hide_secrets(&text[start..])
}

/// Moves into the transaction what an outer hook says only on a first build, or only on a later
/// run. Only there is that known, and the hook itself may not be able to run there.
pub(super) fn say_in_transaction(hooks: &mut Vec<Hook>) {
    let depends_on_kind_of_run = |action: &mut Guarded<Action>| {
        matches!(&action.item, Action::Say { line, .. } if line.fixed().is_some())
            && matches!(action.when[..], [only] if only.question == Question::Stored)
    };

    let mut inner = vec![];
    for hook in hooks.iter_mut().filter(|it| !it.in_transaction) {
        let actions: Vec<_> = hook
            .actions
            .extract_if(.., depends_on_kind_of_run)
            .collect();
        if !actions.is_empty() {
            inner.push(Hook {
                actions,
                branches: vec![Guarded::always(vec![])],
                in_transaction: true,
                origin: hook.origin,
            });
        }
    }
    hooks.extend(inner);
}
