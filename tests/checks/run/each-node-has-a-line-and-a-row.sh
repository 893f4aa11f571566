# Each kind of node prints its status and rows, and gets one row in the record, in the pipe and from run.sql.
# needs_postgres: {version: 15}
mkdir snapshots
sql "create table inbox as select n as id, date '2024-01-01' + n / 4 as day from generate_series(1, 7) n"
kind() { model "$1" "{{ config(materialized=$2) }} select * from inbox"; }
kind a_table "'table'"
kind a_view "'view'"
kind a_stored_view "'materialized_view'"
kind replaced "'incremental', unique_key='id', post_hook=after_commit('vacuum {{ this }}')"
kind merged "'incremental', unique_key='id', incremental_strategy='merge'"
kind appended "'incremental'"
model "it's :odd" "{{ config(materialized='table') }} select '{{ invocation_id }}' as id"
printf 'id\n1\n2\n' >seeds/codes.csv
echo "{% snapshot versions %} {{ config(unique_key='id', strategy='check', check_cols='all') }}
select * from inbox {% endsnapshot %}" >snapshots/versions.sql
echo "select * from {{ ref('a_table') }} where id < 0" >tests/passes.sql
echo "{{ config(severity='warn') }} select * from {{ ref('a_table') }} where id < 4" >tests/warns.sql

recorded() { expect "select concat_ws(':', name, status, deleted, inserted, failures) from public_delsert.runs
  where name !~ 'odd' order by name collate \"C\"" "$(echo $*)"; }
build
says '^success a_table \.\.\. 7 rows, [0-9.]+ s$' '^success a_view \.\.\. [0-9.]+ s$' "^success it's :odd \.\.\. 1 row," \
  '^warn +warns \.\.\. 3 failures' '^pass +passes' '^10 succeeded, 0 failed, 0 skipped, 1 warned$'
recorded a_stored_view:success:7 a_table:success:7 a_view:success appended:success:7 codes:success:2 merged:success:7 \
  passes:pass:0 replaced:success:7 versions:success:7 warns:warn:3
expect "select count(*) from public_delsert.runs join \"it's :odd\" on id = invocation_id" 11

sql 'truncate public_delsert.runs; delete from inbox where id > 5; insert into inbox values (8, null)'
delsert compile && psql -X -f target/postgres/run.sql >../said 2>&1 || fail 'run.sql failed'
says '^success replaced \.\.\. 6 rows inserted, 5 deleted,'
recorded a_stored_view:success:6 a_table:success:6 a_view:success appended:success:0:6 codes:success:2 merged:success:0:6 \
  passes:pass:0 replaced:success:5:6 versions:success:0:1 warns:warn:3

# Scripts that run alone record what they build, once all their hooks have run.
sql 'truncate public_delsert.runs'
build --plain
recorded a_stored_view:success:6 a_table:success:6 a_view:success appended:success:0:6 codes:success:2 merged:success:0:6 \
  replaced:success:6:6 versions:success:0:0
expect "select unique_id from public_delsert.runs where name = 'codes'" seed.shop.codes
expect "select count(*) from public_delsert.runs join \"it's :odd\" on id = invocation_id" 1

sql 'truncate public_delsert.runs'
kind replaced "'table', post_hook=after_commit('vacuum absent')"
delsert compile --stdout --plain -s replaced | psql -X -v ON_ERROR_STOP=1 && fail 'the hook did not fail'
recorded

build --standalone -s a_table
says '^success a_table \.\.\. 6 rows' '^2 succeeded, 0 failed, 0 skipped, 1 warned$'
recorded
