# A run commits, and a probe prints the same catalog, whatever the client's start-up file sets.
echo 'sources: [{name: app, schema: "{{ target.schema }}", tables: [{name: raw}]}]' >models/sources.yml
model ticks "{{ config(materialized='incremental') }}
select id
from {{ source('app', 'raw') }}"
sql 'create table raw as select 1 as id'
delsert compile && delsert probe | psql -X >plain.json || exit 1

export PSQLRC=$PWD/psqlrc
count=0
for settings in '\set AUTOCOMMIT off' $'\\set AUTOCOMMIT off\nset work_mem = 9000;' '\set SINGLELINE on' \
  $'\\set ON_ERROR_ROLLBACK on\n\\set FETCH_COUNT 1\n\\pset format html\n\\x\n\\timing\n\\o /dev/null'; do
  printf '\\set QUIET on\n%s\n' "$settings" >psqlrc
  delsert compile --stdout | psql || fail "the pipe failed under $settings"
  psql -1 -f target/postgres/run.sql || fail "psql -1 failed under $settings"
  expect 'select count(*) from ticks' $((count += 2))
  delsert probe | psql | cmp - plain.json || fail "the probe differs under $settings"
done

{ echo 'begin;'; delsert compile --stdout; echo 'rollback;'; } | psql -X || fail 'the dry run failed'
expect 'select count(*) from ticks' $count

rm profiles.yml
printf '.mode box\n.headers on\n.changes on\n.timer on\n' >rc
for client in sqlite:sqlite3 duckdb:duckdb; do
  flags="--dialect ${client%:*} --schema main" client="${client#*:} db.${client%:*}"
  $client 'create table raw as select 1 as id'
  delsert probe $flags | $client >plain.json
  delsert probe $flags | $client -init rc | cmp - plain.json || fail "the probe differs with $client"
done

$MARIADB -e "create database safe_$PGDATABASE; create table safe_$PGDATABASE.raw as select 1 as id"
model ticks "{{ config(materialized='incremental', unique_key='id') }} select id from {{ source('app', 'raw') }}"
for run in 1 2; do
  delsert compile --stdout --dialect mysql --schema safe_$PGDATABASE |
    $MARIADB --safe-updates --init-command='set autocommit = 0' safe_$PGDATABASE || fail 'safe-updates stopped the run'
done
[ "$($MARIADB -Ne "select count(*) from safe_$PGDATABASE.ticks")" = 1 ] || fail 'the load was not committed once'
