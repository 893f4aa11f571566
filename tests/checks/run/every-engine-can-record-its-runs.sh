# With record_runs, DuckDB, SQLite and MySQL keep a row for each node, also for one that fails and those after it.
. "$CHECK_DIR/engines.bash" # It needs $MARIADB.
model a_loaded "{{ config(materialized='incremental', unique_key='id') }}
select 1 as id, '{{ invocation_id }}' as run union all select 2, '{{ invocation_id }}'"
model b_shown "select id from {{ ref('a_loaded') }}"
model c_last "{{ config(materialized='table') }} select id from {{ ref('b_shown') }}"
echo "{{ config(severity='warn') }} select * from {{ ref('a_loaded') }}" >tests/warns.sql
echo "select * from {{ ref('b_shown') }} where id > 2" >tests/judges.sql

of_last_run() {
  expect "select name, status, $1 from $runs where invocation_id = (select max(run) from a_loaded) order by name" "$2"
}

played() {
  record_runs 'keep_runs_days: 7'
  build
  of_last_run 'resource_type, deleted, inserted, failures' \
    'a_loaded|success|model||2| b_shown|success|model||| c_last|success|model||2| judges|pass|test|||0 warns|warn|test|||2'
  expect "select count(*) from $runs where finished_at >= started_at and unique_id like '%.shop.%'" 5
  expect "select name from $runs where message like 'test warns: failures = 2%'" warns
  expect "select count(*) from $runs as a, $runs as b
    where a.name = 'a_loaded' and b.name = 'c_last' and b.started_at > a.started_at" 1

  # A test that fails has its count, and what follows is skipped.
  echo "select * from {{ ref('b_shown') }}" >tests/judges.sql
  ! try --exclude warns || fail 'a failing test passed'
  of_last_run 'deleted, inserted, failures' 'a_loaded|success|2|2| b_shown|success||| c_last|skipped||| judges|fail|||2'

  model b_shown "select id from {{ ref('a_loaded') }}, not_there"
  ! try --exclude warns || fail 'a broken model passed'
  of_last_run 'case when message is null then 0 else 1 end' 'a_loaded|success|0 b_shown|error|1 c_last|skipped|0 judges|skipped|0'

  # Old rows go, and a stream that runs twice is recorded twice.
  sql "update $runs set finished_at = '2001-01-01 00:00:00' where name <> 'warns'"
  compile --stdout -s a_loaded --exclude warns >../stream.sql
  for _ in 1 2; do $client <../stream.sql >/dev/null || fail 'a kept stream failed'; done
  expect "select name, status from $runs order by name" 'a_loaded|success a_loaded|success warns|warn'

  build -s a_loaded --exclude warns --standalone
  [ $engine = mysql ] || { build -s a_loaded --dry-run; says '^1 succeeded.*1 warned' 'nothing was kept'; }
  expect "select count(*) from $runs" 3

  # make records the same, and a resumed run adds rows under the same id.
  compile && ! make -s -k -C target/$engine CLIENT="$client" >../said 2>&1 || fail 'make passed a broken model'
  says 'success a_loaded \.\.\. 2 rows inserted, 2 deleted' '1 succeeded, 1 failed, 2 skipped, 1 warned'
  of_last_run inserted 'a_loaded|success|2 b_shown|error| c_last|skipped| judges|skipped| warns|warn|'
  sql 'create table not_there as select 1 as other'
  ! make -s -k -C target/$engine CLIENT="$client" resume >../said 2>&1 || fail 'make passed a failing test'
  expect "select status, failures from $runs where name = 'judges'
    and invocation_id = (select max(run) from a_loaded) order by started_at" 'skipped| fail|2'
}
on_each_engine played

engine=trino schema=main
! compile >../said 2>&1 || fail 'record_runs was passed over'
says 'record_runs.*trino'
