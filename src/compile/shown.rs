//! The query that `show` prints. No script will complete it, so each value in it has to be known now.

use std::sync::Arc;

use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::bare::{self, BareQuery};
use super::body::RenderedBody;
use super::host::NodeHost;
use super::{Compiler, batch, hooks, statements};
use crate::diagnostic::{Diagnostic, Level, Result, locked};
use crate::ir::{
    Assumption, Condition, FIRST_BUILD, LATER_RUN, Placeholder, UserSql, given, has_placeholders,
};
use crate::live::{Effect, Session};
use crate::manifest::{Kind, Node, NodeId};
use crate::options::Show;

impl Compiler {
    /// What is asked of a node, if it is the one that is shown.
    pub(super) fn shown(&self, id: NodeId) -> Option<&Show> {
        let show = self.options.show.as_ref()?;
        (self.run_order.last() == Some(&id)).then_some(show)
    }
}

/// Gives a node that will have no script the compile's clock and the catalog's answers.
pub(super) fn prepare(compiler: &Compiler, id: NodeId, session: &Session) {
    let show = compiler.shown(id);
    if show.is_some() || compiler.manifest[id].kind() == Kind::Analysis {
        session.allow_placeholders(false);
    }
    // A later run needs the first build's render, which tells it the columns of its table.
    if show.is_some_and(|show| !show.incremental) {
        session.leave_out_later_runs();
    }
}

/// Fails unless the node has the kind of query that is asked for.
pub(super) fn check(node: &Node, show: &Show) -> Result<()> {
    let label = node.label();
    let kind = node.kind();
    if !matches!(
        kind,
        Kind::Model | Kind::Snapshot | Kind::Test | Kind::Analysis
    ) {
        let noun = kind.name().replace('_', " ");
        let help = match kind {
            Kind::Seed => {
                format!("for its rows, use --inline \"select * from {{{{ ref('{label}') }}}}\"")
            }
            Kind::Source => "for its rows, use --inline with a query of `{{ source(...) }}`".into(),
            _ => "`show` takes a model, a snapshot, a data test or an analysis".into(),
        };
        return Err(Diagnostic::error(format!("the {noun} `{label}` has no query")).help(help));
    }
    if node.is_blank {
        return Err(Diagnostic::error(format!(
            "the file of `{label}` has no query"
        )));
    }

    if show.incremental && !node.spec.may_run_incrementally() {
        let why = match node.spec.incremental() {
            Some(_) => "is fully refreshed",
            None => "is not an incremental model",
        };
        let message = format!("`{label}` {why}, so a later run has no query of its own");
        return Err(Diagnostic::error(message).help("leave out --incremental"));
    }
    Ok(())
}

pub(super) fn keep(host: &Arc<NodeHost>, rendered: &RenderedBody, show: &Show) -> Result<()> {
    let node = host.node();
    let kind = if show.incremental {
        LATER_RUN
    } else {
        FIRST_BUILD
    };
    let Some(branches) = rendered.body.branches() else {
        return Err(only_the_run_knows(node));
    };
    let sql = bare::of_run(branches, kind).ok_or_else(|| only_the_run_knows(node))?;
    let sql = UserSql::new(filled(host, &sql)?, host.syntax());

    let mut header = vec![];
    if hooks::runs_header(&node.spec, host.compiler.options.store_failures) {
        host.state().query = Some(branches.clone());
        for hook in hooks::render_all(host, &node.spec.hooks.header)? {
            for statement in given(&hook.branches, kind).iter().flat_map(|it| &it.item) {
                header.push(filled(host, &statement.sql)?);
            }
        }
    }

    let before: Vec<&str> = header.iter().map(String::as_str).collect();
    host.refuse_writes_in(&before)?;
    refuse_select_into(host, sql.as_str())?;

    report_effects(host, rendered, kind);
    let query = BareQuery {
        id: host.id,
        is_incremental: show.incremental,
        header,
        sql: bare::within_limit(host, sql, show.limit),
    };
    locked(&host.compiler.queries).push(query);
    Ok(())
}

/// The engine refuses SELECT INTO inside a script. Run by itself, as a shown query is, it would make a table.
fn refuse_select_into(host: &NodeHost, sql: &str) -> Result<()> {
    let statements = crate::sql::statements(sql, host.syntax()).unwrap_or_default();
    // UNPIVOT has an INTO of its own.
    let has_into = statements
        .iter()
        .any(|it| it.has("into") && !it.has("unpivot") && !it.has("pivot_longer"));
    if has_into && may_write(host, sql) {
        let label = host.node().label();
        let message = format!("`{label}` selects INTO something, but a query may only read");
        return Err(Diagnostic::error(message).at(host.node().place.clone()));
    }
    Ok(())
}

/// Changes the advice to run `delsert probe`. That command leaves out the values which a script
/// fetches for itself, and `show` needs them too.
pub(super) fn with_own_probe(error: Diagnostic) -> Diagnostic {
    if !error
        .help
        .as_ref()
        .is_some_and(|it| it.contains("delsert probe"))
    {
        return error;
    }
    error.help(
        "run this command with `--probe | CLIENT > answers.json`, then with `--catalog answers.json`",
    )
}

fn only_the_run_knows(node: &Node) -> Diagnostic {
    let label = node.label();
    Diagnostic::error(format!(
        "the query of `{label}` depends on a value that only the run knows"
    ))
    .help("`delsert compile --stdout` prints the script that completes it")
}

/// The text with the bounds of the batch in their places.
fn filled(host: &NodeHost, sql: &UserSql) -> Result<String> {
    let text = host.session.settled(sql.as_str().to_owned());
    if !has_placeholders(&text) {
        return Ok(text);
    }

    let mut whole = String::new();
    let mut copied = 0;
    for (span, placeholder) in Placeholder::all_in(&text) {
        let (time, format) = match placeholder {
            Placeholder::BatchStart(format) => (only_batch(host)?[0], format),
            Placeholder::BatchEnd(format) => (only_batch(host)?[1], format),
            _ => return Err(only_the_run_knows(host.node())),
        };
        whole += &text[copied..span.start];
        whole += &as_python_writes(time, &format);
        copied = span.end;
    }
    Ok(whole + &text[copied..])
}

/// Python's `%f` always has six digits.
fn as_python_writes(time: DateTime, format: &str) -> String {
    let parts: Vec<String> = format
        .split("%%")
        .map(|it| it.replace("%f", "%6f"))
        .collect();
    time.strftime(&parts.join("%%")).to_string()
}

/// The start and the end of the batch that the flags name. One query over several batches might
/// give other rows than a run, which groups and joins within each.
fn only_batch(host: &NodeHost) -> Result<[DateTime; 2]> {
    let node = host.node();
    let model = node.spec.incremental();
    let Some(batches) = model.and_then(|model| model.batches.as_ref()) else {
        return Err(only_the_run_knows(node));
    };

    if let Some((start, end)) = host.compiler.options.event_times
        && let Ok(bounds) = batch::bounds_around(Offset::UTC.to_datetime(start), batches.period)
        && Offset::UTC.to_datetime(end) <= bounds[1]
    {
        return Ok(bounds);
    }

    let period = batches.period;
    let message = format!(
        "`{}` is a microbatch model, with a query for each {period}",
        node.label()
    );
    let help = format!("choose one {period} with --event-time-start and --event-time-end");
    Err(Diagnostic::error(message).help(help))
}

/// Says what a script would have checked or run before the query.
fn report_effects(host: &NodeHost, rendered: &RenderedBody, kind: Condition) {
    for effect in given(&rendered.effects, kind) {
        match effect.item {
            Effect::Assume(Assumption::Answer(probe, ..)) => {
                let message = format!(
                    "the query rests on the catalog's answer to: {}",
                    probe.sql.trim()
                );
                host.print(Diagnostic::new(Level::Info, message));
            }
            Effect::Run(sql) if may_write(host, &sql) => {
                let message = format!(
                    "`{}` runs a statement that is not shown",
                    host.node().label()
                );
                let note = format!("the statement is: {}", sql.trim());
                host.print(Diagnostic::warning(message).note(note, None));
            }
            _ => {}
        }
    }
}

fn may_write(host: &NodeHost, sql: &str) -> bool {
    let found = statements::statements(sql, host.dialect());
    !found.is_ok_and(|all| all.iter().all(|it| it.only_reads))
}
