//! Which data tests a screen can answer for.

use std::sync::Arc;

use crate::compile::{Body, Compiled};
use crate::ir::{Check, Plan, ScreenedTest, Step, Unit, UserSql, Verdict};

/// `None` if the test's script has more to do than to pass when its query gives no rows.
pub fn screened(compiled: &Compiled, plan: &Plan) -> Option<ScreenedTest> {
    let Body::Query(branches) = &compiled.body else {
        return None;
    };
    let [branch] = &branches[..] else {
        return None;
    };
    let suspects = branch.item.suspects.as_ref()?;
    let [Unit::Atomic { builds, steps }] = &plan.units[..] else {
        return None;
    };

    let only_judges = |step: &Step| match step {
        Step::Check(Check::Test(test)) => passes_without_rows(&test.verdict),
        Step::ShowFailures(..) => true,
        _ => false,
    };
    if *builds || plan.settled_id.is_some() || !steps.iter().all(only_judges) {
        return None;
    }
    Some(ScreenedTest {
        query: branch.item.sql.clone(),
        suspects: Arc::clone(suspects),
    })
}

fn passes_without_rows(verdict: &Verdict) -> bool {
    !verdict.may_be_null
        && is_false_of_zero(&verdict.warn_if)
        && verdict.error_if.as_ref().is_none_or(is_false_of_zero)
}

/// Whether a condition such as `> 10` is certain not to hold for a count of 0.
fn is_false_of_zero(condition: &UserSql) -> bool {
    let text = condition.as_str().trim_ascii();
    let operator = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let Ok(bound) = text[operator.len()..].parse::<u64>() else {
        return false;
    };
    match operator.trim_ascii_end() {
        "!=" | "<>" => bound == 0,
        ">=" | "=" => bound > 0,
        ">" => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::postgres;

    #[test]
    fn only_a_plain_bound_is_known_to_let_zero_pass() {
        let passes = |text: &str| is_false_of_zero(&UserSql::new(text.into(), postgres()));
        for text in ["!= 0", "<>0", " > 0 ", ">10", ">= 1", "= 3"] {
            assert!(passes(text), "{text}");
        }
        for text in [
            "= 0",
            ">= 0",
            "!= 1",
            "< 5",
            "> -1",
            "> 1 or 1 = 1",
            "> x1",
            "",
        ] {
            assert!(!passes(text), "{text}");
        }
    }
}
