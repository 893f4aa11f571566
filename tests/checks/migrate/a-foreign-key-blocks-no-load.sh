# A foreign key to a model that loads by delete+insert is a hazard, and only a merge gets it by a migration.
# needs_postgres: {version: 15}
. "$CHECK_DIR/project.bash"
contracts() {
  echo "models:
  - name: parent
    config: {contract: {enforced: true}}
    columns: [{name: id, data_type: integer, constraints: [{type: primary_key}]}]
  - name: child
    config: {contract: {enforced: true}}
    columns: [{name: id, data_type: integer, constraints: [$1]}]" >models/contracts.yml
}
strategy() {
  model parent "{{ config(materialized='incremental', unique_key='id', on_schema_change='fail',
    incremental_strategy='$1') }} select 1 as id"
}
report() { delsert diff >../said 2>&1; }
keys="select count(*) from pg_constraint where contype = 'f'"
model child "{{ config(materialized='incremental', unique_key='id', on_schema_change='fail') }}
select id from {{ ref('parent') }}"
strategy delete+insert; contracts ''
build; delsert snapshot -q

for key in 'expression: parent (id)' 'to: parent, to_columns: [id]' "to: \"ref('parent')\", to_columns: [id]"; do
  contracts "{type: foreign_key, $key}"
  report; says 'load-blocked in child'
  migrate; says 'does not get the foreign_key.*merge'
  expect "$keys" 0
done
build

strategy merge
report; lacks load-blocked
migrate; build; delsert snapshot -q
expect "$keys" 1

strategy delete+insert
report; says 'load-blocked in parent'
try -s parent && fail "the load that the hazard tells of went through"
says 'foreign key'

delsert snapshot -q; sed -i 's/select id/select id + 0 as id/' models/child.sql
report; lacks load-blocked
