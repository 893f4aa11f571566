# The table of locks in docs/engines.md, by what pg_locks holds on the stored relations when a script ends.
# needs_postgres: {version: 15}
holds_after() { # EXPECTED FLAGS
  local query="select string_agg(name || ':' || strongest, ',' order by name) from (
    select distinct on (name) name, replace(mode, 'Lock', '') as strongest
    from before join pg_locks on (relation, pid) = (id, pg_backend_pid())
    order by name, array_position(array['AccessExclusiveLock', 'ExclusiveLock', 'ShareRowExclusiveLock', 'ShareLock',
      'ShareUpdateExclusiveLock', 'RowExclusiveLock', 'RowShareLock', 'AccessShareLock'], mode)) as held"
  delsert compile --stdout --plain "${@:2}" >../script.sql || exit 1
  got=$(psql -XqAt -1 -v ON_ERROR_STOP=1 -c "create temp table before as select oid as id, relname::text as name
    from pg_class where relnamespace = 'public'::regnamespace and relkind in ('r', 'v')" -f ../script.sql -c "$query")
  [ "$got" = "$1" ] || fail "${*:2}: expected $1, got $got"
}

sql 'create table raw as select n as id, md5(n::text) as v from generate_series(1, 100000) as n'
model loaded "{{ config(materialized='incremental', unique_key='id', on_schema_change='append_new_columns',
  incremental_strategy=var('strategy', 'delete+insert'), meta={'delsert': {'key_index': var('index', false)}},
  grants=var('grants', {}), persist_docs={'relation': var('docs', false)}) }}
select id, v {{ var('more', '') }} from raw"
echo 'models: [{name: loaded, description: Rows.}]' >models/schema.yml
model rebuilt "{{ config(materialized='table') }} select 1 as id"
model report "select * from {{ ref('rebuilt') }} {{ var('filter', '') }}"
build
sql 'delete from raw where id > 5'

holds_after loaded:RowExclusive,raw:AccessShare -s loaded
holds_after loaded:RowExclusive,raw:AccessShare -s loaded --vars '{strategy: merge}'
holds_after loaded:RowExclusive,raw:AccessShare -s loaded --vars '{grants: {select: [public]}}'
holds_after loaded:ShareUpdateExclusive,raw:AccessShare -s loaded --vars '{docs: true}'
holds_after loaded:Share,raw:AccessShare -s loaded --vars '{index: true}'
holds_after loaded:AccessExclusive,raw:AccessShare -s loaded --vars "{more: ', 1 as n'}"
# From version 16 on, reading a view's definition leaves no lock on the view itself.
on_view=$(sql "select ',report:AccessShare' where current_setting('server_version_num')::int < 160000")
holds_after "rebuilt:AccessShare$on_view" -s report
holds_after rebuilt:AccessShare,report:AccessExclusive -s report --vars '{filter: where id > 0}'
holds_after rebuilt:AccessExclusive,report:AccessExclusive -s rebuilt

# A table that cannot be swapped is refilled under the same lock.
sql 'create publication copies for table rebuilt' 2>/dev/null
sql 'alter table rebuilt replica identity full'
holds_after rebuilt:AccessExclusive,report:AccessExclusive -s rebuilt
