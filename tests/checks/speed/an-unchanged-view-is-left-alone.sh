# A view that is already right is not written, so a run passes a reader that holds it open.
sql "create table raw as select 1 as id, 'a'::text as name"
model names "{{ config(grants={'select': ['public']}, persist_docs={'relation': true},
  post_hook='insert into runs_seen values (1)') }} select * from raw where name <> 'x'"
model plain "select id from {{ ref('names') }}"
echo 'models: [{name: names, description: Names}]' >models/schema.yml
sql 'create table runs_seen (n int)'
build
rules="select xmin from pg_rewrite where ev_class in ('names'::regclass, 'plain'::regclass) order by ev_class"
before=$(sql "$rules" | xargs)

close_gate
psql -Xqc 'select gate() from plain' >/dev/null & at_gate
PGOPTIONS='-c lock_timeout=3s' build
says 'success +names' 'success +plain'
open_gate; wait

expect "$rules" "$before"
expect 'select count(*) from runs_seen' 2
expect "select obj_description('names'::regclass), has_table_privilege('public', 'names', 'select')" 'Names|t'
expect "select count(*) from pg_class where relname like 'delsert\_new%'" 0

# What the project no longer gives ends, though the view stays.
model names "select * from raw where name <> 'x'"
build
expect "$rules" "$before"
expect "select obj_description('names'::regclass), has_table_privilege('public', 'names', 'select')" '|f'
