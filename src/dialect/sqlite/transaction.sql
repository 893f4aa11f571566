The statements that count a script's steps. See transaction.rs, which fills in each {{name}}.

A check of ours sets `fault` to its message, or to NULL if all is well. The column `raised` turns a message into an
error, since a bad JSON path is the one error whose text a query can choose.

--- start_count
-- A client may go on after an error, so delsert_run counts the steps that succeed.
-- The pragma lasts only in a transaction, so it tells if one is open.
pragma defer_foreign_keys = on;
create temp table if not exists delsert_run (id integer primary key autoincrement, ok not null, model, kind, seen,
  fault, raised as (json_extract('{}', '! ' || model || ': ' || fault)) stored);
replace into delsert_run (id, ok, model) select 1, -defer_foreign_keys, {{shown}} from pragma_defer_foreign_keys

--- begin
begin immediate;
pragma defer_foreign_keys = on;
update delsert_run set kind = {{kind}};
update delsert_run set ok = ok + (select * from pragma_defer_foreign_keys);
pragma defer_foreign_keys = off

--- begin_in_dry_run
-- The dry run's transaction is open already, so the count has started below zero. This script does not commit.
update delsert_run set kind = {{kind}}, ok = ok + 2;
pragma defer_foreign_keys = off

--- verdict
-- Roll back unless every step succeeded.
create temp table if not exists delsert_run (ok not null);
insert or rollback into delsert_run (ok) select null where (select ok from delsert_run) is not {{steps}}

--- count
update delsert_run set ok = ok + 1 where {{succeeded}}

--- count_if_readable
update delsert_run set ok = ok + 1
where not exists (select * from {{table}} limit 0)

--- run_and_count
{{head}}{{query}}
; update delsert_run set ok = ok + 1

--- check
update delsert_run set ok = ok + coalesce((select json_extract('{}', '! ' || message) from (
{{query}}
){{narrowed}}), 1)

--- report
select iif(failed = 1, json_extract('{}', '! ' || message), 'warning: ' || message) from (
{{query}}
){{narrowed}}

--- stage
create temp table delsert_{{name}} as
{{query}}

--- watch
create temp trigger delsert_watch after {{event}} on {{table}}
  when false begin insert into delsert_run (ok) values (0); end

--- unmark
delete from temp.sqlite_sequence where name = 'delsert_run'

--- if_marked
from temp.sqlite_sequence where name = 'delsert_run'

--- count_if_marked
update delsert_run set ok = ok + 1 {{if_marked}}

--- hook_in_trigger
-- It stands in a trigger, so that it and its count succeed or fail together.
create temp trigger delsert_hook after update of seen on delsert_run begin
{{query}}
; update delsert_run set ok = ok + 1; end

--- count_rows
update delsert_node set inserted = ifnull(inserted, 0) + (select count(*) from {{rows}})

--- count_deleted
update delsert_node set changed = changes(),
  deleted = (select ifnull(deleted, 0) + changes() from delsert_run where kind = 'table');
update delsert_run set seen = seen + (select changed from delsert_node) + 1

--- keep_verdict
insert into delsert_verdict select failed, message from (
{{query}}
){{narrowed}}

--- record_failure
update delsert_node set is_over = true where exists (select 1 from delsert_verdict where failed = 1)

--- record_success
update delsert_node set is_over = true where (select ok from delsert_run) = {{steps}}
