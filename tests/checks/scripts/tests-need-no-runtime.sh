# A role that may only read runs a selection of tests, in every way, with no runtime in the database.
echo 'on-run-start: ["set work_mem = 9000"]' >>dbt_project.yml
echo 'on-run-end: ["select count(*) from public.totals"]' >>dbt_project.yml
model totals "{{ config(materialized='table') }} select 1 as id"
echo "select * from {{ ref('totals') }} where id > {{ var('most', 1) }}" >tests/small.sql
echo 'models: [{name: totals, columns: [{name: id, data_tests: [unique, not_null]}]}]' >models/schema.yml
build
sql 'drop schema public_delsert cascade' 2>/dev/null

reader=reader_$PGDATABASE
sql "create role $reader login; grant select on totals to $reader"
export PGUSER=$reader

runs_tests() {
  build --resource-type test
  try --resource-type test --vars 'most: 0' && fail 'a failing test passed'
  says small
  delsert compile --resource-type test || exit 1
  make -s -j2 -C target/postgres || fail 'make failed'
  psql -X -f target/postgres/run.sql || fail 'run.sql failed'
}
runs_tests

# Without the project's hooks, they need not even a temporary object.
sed -i '/^on-run/d' dbt_project.yml
PGUSER=postgres sql "revoke temp on database $PGDATABASE from public;
  alter role $reader set default_transaction_read_only = on"
runs_tests

# The script of a test is the same after a compile of everything.
delsert compile && psql -X -v ON_ERROR_STOP=1 -f target/postgres/tests/small.sql || fail 'the test did not run alone'
expect "select to_regnamespace('public_delsert') is null" t
