# DuckDB, SQLite and MySQL print each node's status, rows and time, and a summary. Unless asked, they store nothing.
. "$CHECK_DIR/engines.bash" # It needs $MARIADB.
printf 'id,size\n1,10\n2,20\n3,30\n' >seeds/sizes.csv
rows="select * from {{ ref('sizes') }}"
later="$rows {% if is_incremental() %} where id > 1 {% endif %}"
model crates "{{ config(materialized='table', post_hook='delete from {{ this }} where id = 1') }} $rows"
model shown "$rows"
model replaced "{{ config(materialized='incremental', unique_key='id') }} $later"
model whole "{{ config(materialized='incremental', unique_key=['id', 'size']) }} $rows"
model appended "{{ config(materialized='incremental') }} $later"
model merged "{{ config(materialized='incremental', unique_key='id', incremental_strategy='merge') }} $later"
model typed "{{ config(materialized='incremental', unique_key='id', on_schema_change='fail') }} $later"
model empty "{{ config(materialized='table') }} $rows where id < 0"
mkdir snapshots
echo "{% snapshot versions %}{{ config(unique_key='id', strategy='check', check_cols=['size']) }} $rows {% endsnapshot %}" \
  >snapshots/versions.sql
echo '{% macro generate_schema_name(name, node) %}{{ target.schema }}{% endmacro %}' >macros/schemas.sql
cat >models/schema.yml <<'YAML'
models:
  - name: typed
    config: {contract: {enforced: true}}
    columns: [{name: id, data_type: integer}, {name: size, data_type: integer}]
YAML
echo "$rows where id < 0" >tests/passes.sql
echo "{{ config(severity='warn') }} $rows where id < 0" >tests/might_warn.sql
echo "{{ config(severity='warn') }} $rows" >tests/warns.sql
echo "{{ config(severity='warn', store_failures=true) }} $rows where id = 1" >tests/stores.sql

time='[0-9]+\.[0-9]{2} s$'
played() {
  build
  for name in sizes crates replaced whole appended merged typed versions; do says "^success $name \.\.\. 3 rows, $time"; done
  says "^success empty \.\.\. 0 rows, $time" "^success shown \.\.\. $time" \
    "^pass    passes \.\.\. $time" "^pass    might_warn \.\.\. $time" 'test warns: failures = 3' \
    "^warn    warns \.\.\. 3 failures, $time" "^warn    stores \.\.\. .*1 failure, $time" \
    '^12 succeeded, 0 failed, 0 skipped, 2 warned$'

  compile && $client <target/$engine/run.sql >../said 2>&1 || fail "run.sql failed: $(tail -n 3 ../said)"
  says 'appended \.\.\. 2 rows,' 'merged \.\.\. 2 rows,' 'versions \.\.\. 0 rows,' 'crates \.\.\. 3 rows,'
  if [ $engine = duckdb ]; then
    says 'replaced \.\.\. 2 rows,' 'typed \.\.\. 2 rows,' 'whole \.\.\. 3 rows,'
  else
    says 'replaced \.\.\. 2 rows inserted, 2 deleted,' 'whole \.\.\. 3 rows inserted, 3 deleted,'
  fi
  ! echo "select * from $runs;" | $client >/dev/null 2>&1 || fail 'a run was recorded'
  ! grep -rE 'delsert_(node|inserted|verdict|judge)' target/$engine/{models,tests,seeds} || fail 'a lone script reports'

  # The last line of progress names the node that stopped the run.
  echo "{{ config(warn_if='> 0', error_if='> 2') }} $rows" >tests/warns.sql
  ! try || fail 'a failing test passed'
  says 'test warns: failures = 3'
  lacks succeeded 'warns \.\.\.'
  grep '^\[' ../said | tail -n 1 | grep -q 'test warns$' || fail 'the progress does not end at the test'

  if [ $engine = mysql ]; then
    client="$client --force" try
    says '^fail    warns \.\.\. 3 failures' '^12 succeeded, 1 failed, 0 skipped, 1 warned$'
  else
    client=${client/ / -readonly } build -s passes might_warn
    says '^2 succeeded'
  fi
}
on_each_engine played
