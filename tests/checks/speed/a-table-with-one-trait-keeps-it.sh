# A table that has nothing to hand over is just dropped. Any one trait is enough to rule that out.
model t "{{ config(materialized='table') }} select 1 as id, 'a'::text as name"
sql 'create table parent (id int)'
dump() { pg_dump --schema-only --exclude-schema='*_delsert' | grep -v 'restrict \|^COMMENT ON TYPE'; }
for trait in 'grant select on t to public' 'grant select (id) on t to public' 'alter table t owner to pg_monitor' \
  "comment on table t is 'x'" "comment on column t.id is 'x'" 'create index theirs on t (id)' \
  'alter table t alter id set not null' 'alter table t alter id set default 1' 'alter table t add check (id > 0)' \
  'alter table t alter id set statistics 5' 'alter table t alter id set (n_distinct = 5)' \
  'alter table t alter name set storage plain' 'alter table t set (fillfactor = 50)' \
  'alter table t set (toast.autovacuum_enabled = off)' 'alter table t set unlogged' 'alter table t replica identity full' \
  'alter table t enable row level security' 'alter table t force row level security' 'create policy p on t using (true)' \
  'create rule r as on delete to t do instead nothing' 'create statistics both_columns on id, name from t' \
  'create view v as select * from t' 'alter table t inherit parent' 'create table uses_type (value t)' \
  'create trigger same before update on t for each row execute function suppress_redundant_updates_trigger()'; do
  sql 'drop table if exists uses_type, t cascade' 2>/dev/null
  build
  sql "$trait"
  dump >../before
  build
  dump | diff ../before - || fail "changed after: $trait"
done

# Default privileges give the new table what the old one lacked, and that is taken back.
sql 'drop table t'; build
sql 'alter default privileges in schema public grant select on tables to public'; build
expect "select has_table_privilege('public', 't', 'select')" f
