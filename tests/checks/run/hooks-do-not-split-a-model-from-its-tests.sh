# A hook that needs a statement of its own is still in one transaction with the load and the tests.
sql 'create table inbox as select 1 as id'
model m "{{ config(materialized='table', pre_hook=\"set local statement_timeout = '1min'\",
  post_hook=['set local statement_timeout = 0', 'update {{ this }} set id = id * 2']) }} select * from inbox"
echo "select * from {{ ref('m') }} where id > 3" >tests/small.sql
build --test-before-commit
delsert compile -q --test-before-commit || exit 1
sql 'update inbox set id = 2'

for run in 'psql -X -1 -f target/postgres/models/m.sql' 'psql -X -f target/postgres/run.sql' \
  'delsert compile --stdout --plain --test-before-commit | psql -X -1 -f -' \
  'delsert compile --stdout --dry-run --test-before-commit | psql -X'; do
  bash -c "$run" >../said 2>&1
  says 'test small: failures = 1'; expect 'table m' 2
done
