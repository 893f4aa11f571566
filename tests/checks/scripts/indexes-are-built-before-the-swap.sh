# The indexes that others gave a table are built while readers can still read it, unless a hook may change the new one.
model totals "{{ config(materialized='table', post_hook=var('hook', [])) }}
select n as id, n::text as code, n as \"on using\" from generate_series(1, 3) as n"
build
sql "alter table totals add constraint by_id primary key (id), add constraint by_code unique (code) include (id),
    add constraint later unique (\"on using\") deferrable;
  create index \"Lower\" on totals (lower(code) desc) where id > 1;
  comment on index \"Lower\" is 'mine';
  alter table totals cluster on by_id, replica identity using index by_id;
  create table built (id oid, while_locked boolean);
  create function note() returns event_trigger language plpgsql as \$\$ begin
    insert into public.built select objid, exists (
      select from pg_locks
      where (pid, relation, mode) = (pg_backend_pid(), to_regclass('public.totals'), 'AccessExclusiveLock'))
    from pg_event_trigger_ddl_commands();
  end \$\$;
  create event trigger noting on ddl_command_end when tag in ('CREATE INDEX') execute function note()"

definitions="select pg_get_indexdef(indexrelid), indisclustered, indisreplident, obj_description(indexrelid),
    pg_get_constraintdef(k.oid), conname
  from pg_index left join pg_constraint k on conindid = indexrelid where indrelid = 'totals'::regclass order by 1"
before=$(sql "$definitions")
rebuilds_ahead() { # COUNT FLAGS
  sql 'truncate built'
  build "${@:2}"
  [ "$(sql "$definitions")" = "$before" ] || fail "the indexes are now $(sql "$definitions")"
  expect 'select count(*) from built join pg_index on indexrelid = id where not while_locked' "$1"
}
rebuilds_ahead 3
rebuilds_ahead 3 --standalone
rebuilds_ahead 3 --vars "{hook: 'grant select on totals to public'}"
rebuilds_ahead 0 --vars "{hook: 'insert into totals select * from totals; delete from totals where ctid > ''(0,3)'''}"

# An index that does not fit the new rows still fails the run by name.
sed -i 's/n::text as code/text $$a$$ as code/' models/totals.sql
try && fail 'the unique constraint was lost'
says 'by_code of .* cannot be kept'

# The functions in another owner's index never run with the rights of the role that builds.
sed -i 's/text $$a$$ as code/n::text as code/' models/totals.sql
sql "create role owner_$PGDATABASE; alter table totals owner to owner_$PGDATABASE"
rebuilds_ahead 2
