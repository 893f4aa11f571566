# Under make, DuckDB and SQLite too count and record a test that failed before its model's commit.
rm profiles.yml
model m "{{ config(materialized='incremental', 
  meta={'delsert': {'test_before_commit': true, 'record_runs': true}}) }} select * from inbox"
echo "select * from {{ ref('m') }} where id < 0" >tests/positive.sql

played() { # DIALECT CLIENT RUNS
  echo "select * from {{ ref('m') }} where id > 9" >tests/small.sql
  delsert compile -q --dialect $1 --schema main || exit 1
  made() { make -s -k -C target/$1 CLIENT="$2" $3 >../said 2>&1; }

  echo 'create table inbox as select -1 as id;' | $2
  made $1 "$2" && fail "$1: the run exited 0"
  says 'fail +positive ... 1 failure' 'skipped small' '0 succeeded, 2 failed, 1 skipped'
  got=$(echo ".mode list
.headers off
select name, status, failures from $3 where name = 'positive';" | $2)
  [ "$got" = 'positive|fail|1' ] || fail "$1 recorded: $got"

  echo 'update inbox set id = 5;' | $2
  made $1 "$2" resume || fail "$1: $(tail -n 3 ../said)"
  says 'pass +positive' '3 succeeded'

  # A resume does not append again, so a test that has changed has to run by itself.
  echo "select * from {{ ref('m') }} where id > 4" >tests/small.sql
  delsert compile -q --dialect $1 --schema main || exit 1
  made $1 "$2" resume && fail "$1: the changed test passed"
  says 'test small: failures = 1'
}
played sqlite 'sqlite3 shop.db' delsert_runs
played duckdb 'duckdb shop.duckdb' main_delsert.runs
