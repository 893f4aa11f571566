//! What psql is told around each node of a run, so that it prints the node's line, records it, and
//! goes on or stops. runner.sql defines the commands.

use super::client::argument;
use super::routines::Name;
use super::values::literal_or_null;
use super::{dollar_quoted, runtime, session};
use crate::dialect::{Barrier, Holding, NodeInRun, RunRecord, Runner, Screening};

const PARENTS_ON_A_LINE: usize = 3;

/// Makes psql fail if its input is cut short, as when the compile that feeds it is killed.
/// <https://www.postgresql.org/docs/current/app-psql.html#PSQL-METACOMMAND-IF>
const BEFORE_NODES: &str = r"
-- If the input is cut after the first letter of ELSE or ENDIF, psql opens an editor. This one fails, and does not wait.
\setenv PSQL_EDITOR false
-- If the input ends inside this branch, psql fails. So a run that is cut short never passes for whole.
\if true
";

const AFTER_NODES: &str = r"\endif
\setenv PSQL_EDITOR
:delsert_summarize
";

pub(super) const RUNNER: Runner = Runner {
    open,
    list_nodes: None,
    needs_kept_verdict: false,
    before_node,
    around_script: ["\\if :delsert_ok\n", "\\endif\n"],
    around_statement: [":delsert_try ", ":delsert_check\n"],
    after_node: ":delsert_report\n",
    around_nodes: [BEFORE_NODES, AFTER_NODES],
    close_single: "\\if :delsert_failed\n\\set delsert_summary :delsert_name ' failed'\n:delsert_fail\n\\endif\n",
    unreported: "\\set delsert_ok off \\set delsert_is_skipped off\n\
                 \\set delsert_error 'Its client did not report how it ended. See the output of make.'\n",
    failed_in_gate: "\\set delsert_ok off \\set delsert_is_skipped off\n\
                     \\set delsert_error 'test ' :delsert_name ': failures = %s'\n",
    screening: Some(SCREENING),
};

const SCREENING: Screening = Screening {
    around_statement: |screen| {
        [
            "\\set delsert_passed {}\n\\if :delsert_ok\n:delsert_begin\n".to_owned(),
            format!(
                " :delsert_try\n:delsert_screen\n\\endif\n\\set delsert_vouched_{screen} :delsert_passed\n"
            ),
        ]
    },
    if_proved: |screen, position| {
        format!(
            "select {position} = any (:'delsert_vouched_{screen}') as delsert_is_proved \\gset\n\
             \\if :delsert_is_proved\n"
        )
    },
    if_failed: "\\if :delsert_ok \\else\n",
    otherwise: "\\else\n",
    end_if: "\\endif\n",
    print_proved: |screen, words| format!("\\warn {} :delsert_vouched_{screen}\n", argument(words)),
    forget: |screen| format!("\\unset delsert_vouched_{screen}\n"),
};

fn open(record: Option<&RunRecord>) -> String {
    let mut text = include_str!("runner.sql").to_owned();
    if let Some(record) = record {
        text += &recording(record);
    }
    text
}

/// Defines the command that records a node, and turns it on if the routines are there and trusted.
fn recording(record: &RunRecord) -> String {
    let routine = runtime::installed_name(record.schema, Name::RecordRun.as_str());
    let role = literal_or_null(session::role(record.session));

    // A role that only runs tests is not expected to write.
    let notice = if record.is_expected {
        "\\warn 'This run is not recorded:' :delsert_refusal "
    } else {
        ""
    };
    let command = format!(
        ":delsert_aside
  select refusal is null as records, coalesce(refusal, '') as refusal
  from {routine}(
    substr(:'delsert_run', 28), :'delsert_id', :'delsert_name',
    :'delsert_status', to_timestamp(:delsert_started), :'delsert_deleted', :'delsert_inserted', :'delsert_failures',
    :'delsert_message', {days}, {role}) as refusal
  \\gset delsert_
  \\if :delsert_records \\else {notice}\\endif \\\\",
        days = record.keep_days
    );

    format!(
        "select\n{} as record,\n\
         exists (\n  select{}\n    and has_schema_privilege(n.oid, 'usage')) as records\n\\gset delsert_\n",
        dollar_quoted("", &command),
        runtime::trusted_routines(record.schema, record.session)
    )
}

/// Withholds the barrier if any of its parents is withheld.
fn settle_barrier(barrier: &Barrier) -> String {
    let own = format!("delsert_withheld_{}", barrier.own);
    let mut text = format!("\\unset {own}\n");
    for parent in &barrier.parents {
        text += &format!("\\if :{{?delsert_withheld_{parent}}} \\set {own} on \\endif\n");
    }
    text
}

fn before_node(node: &NodeInRun) -> String {
    let id = argument(node.unique_id);
    let name = argument(node.name);
    let mut text = format!("\\set delsert_id {id}\n\\set delsert_name {name}\n");

    match node.holding {
        Holding::AnyFailure => {}
        Holding::Skipped => text += "\\set delsert_held TRUE\n",
        // `:{?name}` is TRUE or FALSE, by whether that variable is set. psql searches its variables
        // one by one, so only a node that does not succeed gets one.
        Holding::FailureOf {
            own,
            parents,
            barriers,
        } => {
            text.extend(barriers.iter().map(settle_barrier));
            text += &format!("\\set delsert_at {own} \\set delsert_held");
            for (at, parent) in parents.iter().enumerate() {
                if at > 0 && at % PARENTS_ON_A_LINE == 0 {
                    text += "\n\\set delsert_held :delsert_held";
                }
                text += &format!(" :{{?delsert_withheld_{parent}}}");
            }
            text += "\n";
        }
    }

    text += ":delsert_start\n";
    if let Some(progress) = node.progress {
        text += &format!("\\if :delsert_ok \\warn {} \\endif\n", argument(progress));
    }
    text
}
