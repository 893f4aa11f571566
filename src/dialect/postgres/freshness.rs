//! Checking sources on PostgreSQL, in one transaction that only reads.

use super::Postgres;
use super::client::CLIENT;
use crate::dialect::Dialect;
use crate::dialect::standard::{FreshnessWords, STALE};

pub(super) const WORDS: FreshnessWords = FreshnessWords {
    begin: CLIENT.probe[0],
    age: "(extract(epoch from clock_timestamp()) - extract(epoch from loaded_at))::numeric",
    report,
    end,
};

const REMEMBER: &str = "\
do $$ begin
  if current_setting('delsert.answer') like 'error%' then
    perform set_config('delsert.stale', 'on', true);
  end if;
end $$;
";

fn report(line: &str, unread: &str) -> String {
    let on_error = |cause: &str| Postgres.concat(&[unread, "': '", cause]);
    Postgres.print(line, Some(&on_error)) + REMEMBER
}

fn end() -> String {
    format!(
        "do $$ begin
  if current_setting('delsert.stale', true) = 'on' then
    raise '{STALE}';
  end if;
end $$;
rollback;
"
    )
}
