# The pragmas that bear on temporary tables do not get in the way of a run's lines.
rm profiles.yml
db=$PWD/../shop.db
compile() { delsert compile -q --dialect sqlite --schema main "$@"; }
try() { { compile --stdout "$@" | $client "$db"; } >../said 2>&1; }
model crates "{{ config(materialized='table') }} select 1 as id"
echo "select * from {{ ref('crates') }} where id < 0" >tests/passes.sql
echo "{{ config(severity='warn') }} select * from {{ ref('crates') }}" >tests/warns.sql
client=sqlite3 build

# A session that may not write runs tests, and nothing that writes.
echo 'pragma query_only = on;' >../guard.sql
client="sqlite3 -init $PWD/../guard.sql"
build --resource-type test
says '^pass    passes' '^warn    warns' '^1 succeeded, 0 failed, 0 skipped, 1 warned$'
compile --resource-type test && make -C target/sqlite CLIENT="$client $db" >../said 2>&1 || fail "make: $(tail -n 3 ../said)"
says '^1 succeeded, 0 failed, 0 skipped, 1 warned$'

cp "$db" ../before.db
cp dbt_project.yml ../project.yml
! try || fail 'a model was built'
says readonly
for setting in 'on-run-end: ["delete from crates"]' 'tests: {+meta: {delsert: {record_runs: true}}}' \
  'tests: {+store_failures: true}'; do
  { cat ../project.yml; echo "$setting"; } >dbt_project.yml
  echo '{% macro generate_schema_name(name, node) %}main{% endmacro %}' >macros/schemas.sql
  ! try --resource-type test || fail "it wrote with $setting"
  says readonly
done
cmp "$db" ../before.db || fail 'the database changed'

# Hooks that tune the session take effect.
client=sqlite3
model tuned "{{ config(materialized='table', pre_hook='pragma temp_store = 2') }} select temp_store from pragma_temp_store"
{ cat ../project.yml; echo 'on-run-start: ["PRAGMA temp_store = MEMORY -- quicker", "pragma synchronous = off"]'; } >dbt_project.yml
was_tuned() {
  [ "$(sqlite3 "$db" 'select * from tuned; drop table tuned')" = 2 ] || fail "$1 did not set temp_store: $(tail -n 3 ../said)"
}
build
says '^5 succeeded, 0 failed, 0 skipped, 1 warned$'
was_tuned 'the pipe'
compile && make -C target/sqlite CLIENT="sqlite3 $db" >../said 2>&1
was_tuned make
sqlite3 -bail "$db" <target/sqlite/models/tuned.sql >../said 2>&1
was_tuned 'a lone script'
