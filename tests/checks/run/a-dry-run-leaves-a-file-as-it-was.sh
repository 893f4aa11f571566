# On DuckDB and SQLite too, a dry run builds and tests everything, and keeps nothing.
rm profiles.yml
echo 'on-run-end: ["create table if not exists ended (id int)"]' >>dbt_project.yml
echo 'models: {+meta: {delsert: {record_runs: true}}}' >>dbt_project.yml
printf 'id\n1\n' >seeds/raw.csv

played() { # DIALECT CLIENT
  pipe() { { delsert compile --stdout --dialect "$dialect" --schema main "$@" | $client; } >../said 2>&1; }
  state() { echo .dump | $client | md5sum; }
  local dialect=$1 client=$2

  model ticks "{{ config(materialized='incremental', post_hook=after_commit('create table if not exists late (id int)')) }}
    select id from {{ ref('raw') }}"
  model total "{{ config(materialized='table') }} select count(*) as ticks from {{ ref('ticks') }}"
  model shown "select * from {{ ref('total') }}"
  echo "select * from {{ ref('shown') }} where ticks <> {{ var('ticks') }}" >tests/counts.sql
  echo "select * from {{ ref('ticks') }} where id is null" >tests/has_ids.sql

  before=$(state)
  pipe --dry-run --vars 'ticks: 1' || fail "$1: a first dry run failed: $(tail -n 3 ../said)"
  says 'Left out of ticks: create table' 'nothing was kept'
  [ "$(state)" = "$before" ] || fail "$1: a first dry run changed the database"

  pipe --vars 'ticks: 1' || fail "$1: the run failed"
  before=$(state)
  pipe --dry-run --vars 'ticks: 2' || fail "$1: a later dry run failed: $(tail -n 3 ../said)"
  pipe --dry-run --vars 'ticks: 9' && fail "$1: a failing test exited 0"
  delsert compile --stdout --dry-run --dialect $1 --schema main --vars 'ticks: 2' >dry.sql || exit 1
  sed '/^rollback;/,$d' dry.sql | $client >../said 2>&1
  [ "$(state)" = "$before" ] || fail "$1: a later dry run changed the database"
}
played sqlite 'sqlite3 shop.db'
played duckdb 'duckdb shop.duckdb'

model ends "{{ config(post_hook='commit transaction named') }} select 1 as id"
delsert compile --stdout --dry-run --dialect sqlite --vars 'ticks: 1' >/dev/null 2>../said && fail 'it took a commit'
says "ends the script's transaction"
rm models/ends.sql

model copies "{{ config(post_hook=\"explain analyze copy (select 1) to 'copied.csv'\") }} select 1 as id"
{ delsert compile --stdout --dry-run --dialect duckdb --schema main --vars 'ticks: 1' -s copies | duckdb shop.duckdb; } >../said 2>&1
says 'Left out of copies: explain analyze copy' 'nothing was kept'
[ ! -e copied.csv ] || fail 'a dry run wrote a file'
rm models/copies.sql

model filed "{{ config(materialized='external', location='filed.csv') }} select 1 as id"
delsert compile --stdout --dry-run --dialect duckdb --vars 'ticks: 1' >/dev/null 2>../said && fail 'it took an external model'
says 'cannot undo `filed`'
