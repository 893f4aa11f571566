# A run that defers changes nothing of the other target's: not by a name, a hook, a test or a foreign key.
model parent "{{ config(materialized='table', post_hook='alter table {{ this }} add primary key (id)') }} select 1 as id"
model child "{{ config(materialized='table', contract={'enforced': true}) }} select id from {{ ref('parent') }}"
model copier "{{ config(materialized='table', post_hook=\"insert into {{ this }} select id from {{ ref('parent') }}\") }} select 0 as id"
model purger "{{ config(post_hook=\"{% if var('purge', 0) %}delete from {{ ref('parent') }}{% endif %}\") }} select id from {{ ref('parent') }}"
mkdir snapshots
echo "{% snapshot fixed %}{{ config(target_schema='history', unique_key='id', strategy='check', check_cols='all') }}
  select * from {{ ref('parent') }}{% endsnapshot %}" >snapshots/fixed.sql
cat >models/schema.yml <<'YAML'
models:
  - name: child
    columns:
      - name: id
        data_type: int
        constraints: [{type: foreign_key, to: ref('parent'), to_columns: [id]}]
        data_tests: [{relationships: {name: related, arguments: {to: ref('parent'), field: id}}}]
unit_tests:
  - {name: copies, model: child, given: [{input: ref('parent'), rows: [{id: 5}]}], expect: {rows: [{id: 5}]}}
YAML
build --target prod
sed -i "s/schema: prod}/schema: prod, host: \"{{ env_var('H') }}\", role: \"{{ env_var('R') }}\", password: \"{{ env_var('P') }}\"}/" profiles.yml

build -s child copier --defer-target prod --store-failures; says 'without its foreign key' copies
expect "select count(*) from pg_constraint where conrelid = 'public.child'::regclass" 0
expect 'table public.copier' '0 1'
expect "select schemaname from pg_tables where tablename = 'related'" public_dbt_test__audit

try -s fixed --defer-target prod && fail 'a snapshot with one name was built'; says history.fixed 'same name'
try -s purger --defer-target prod --vars '{purge: 1}' && fail 'a hook wrote'; says 'may change prod.parent'
try -s child --defer-target dev && fail 'a target deferred to itself'; says 'same name'
build -s purger --defer-target prod; says 'drop the view'
build -s related --defer-target prod; says 'tests the rows of'
expect 'table prod.parent' 1

echo "    far: {type: postgres, dbname: other, schema: prod}
    duck: {type: duckdb, path: prod.duckdb}" >>profiles.yml
try -s copier --defer-target far && fail 'another database was read'; says 'another database'
try -s copier --defer-target duck && fail 'another engine was read'; says duckdb

delsert snapshot --empty 2>../said && fail 'snapshot took --empty'; says 'does not take --empty'
delsert snapshot -q && DBT_EMPTY=1 DBT_DEFER=1 delsert diff >../said 2>&1 || fail 'a variable changed the diff'
