# A comment changes no snapshot on any engine, and what only the run knows is named and never invented.
model crates "{{ config(materialized='incremental', unique_key='id', post_hook='delete from {{ this }}') }} select 1 as id"
snapshots() {
  for dialect in postgres duckdb sqlite mysql trino; do
    delsert snapshot --quiet --dialect $dialect --snapshot-dir "../$1/$dialect" || fail "no snapshot for $dialect"
  done
}
snapshots without
echo 'query-comment: {comment: "run={{ invocation_id }}", append: true}' >>dbt_project.yml
snapshots with
diff -r ../without ../with || fail 'the comment shows in a snapshot'

delsert compile --stdout >../first 2>../said; says 'only the run knows .invocation_id'
grep -q 'run=<invocation_id>' ../first || fail 'the script has no comment'
delsert compile --stdout | cmp - ../first || fail 'two compiles differ'

sed -i 's/invocation_id/modules.datetime.datetime.now()/' dbt_project.yml
build; says 'query-comment. is left out'
