# show takes the one node that is meant. Otherwise it says why not, and the pipe fails.
rows() { delsert show "$@" 2>../said | psql -XqAt -v ON_ERROR_STOP=1 | xargs; }
gives() { got=$(rows "${@:2}"); [ "$got" = "$1" ] || fail "${*:2} gave $got: $(cat ../said)"; }
refused() { ! { delsert show "${@:2}" | psql -X; } >../said 2>&1 || fail "${*:2}: the pipe exited 0"; says "$1"; }

mkdir models/orders analyses snapshots
echo "on-run-start: '{{ no_such_macro() }}'" >>dbt_project.yml
model orders/orders "{{ config(post_hook='{{ no_such_macro() }}') }} select 1 as id"
model orders/lines 'select 2 as id'
model broken '{{ 1 + }}'
model off '{{ config(enabled=false) }} select 1'
model secret "{{ config(materialized='ephemeral', access='private', group='finance') }} select 5 as id"
printf 'id\n1\n' >seeds/codes.csv
echo '{% macro three() %}3{% endmacro %}' >macros/three.sql
echo 'select {{ three() }}' >analyses/report.sql
echo "{% snapshot kept %}{{ config(unique_key='id', strategy='check', check_cols='all') }} select 4 as id {% endsnapshot %}" >snapshots/kept.sql
cat >models/tests.yml <<YAML
groups: [{name: finance, owner: {name: a}}]
models: [{name: orders, columns: [{name: id, data_tests: [not_null, unique]}]}]
unit_tests: [{name: one, model: orders, given: [], expect: {rows: [{id: 1}]}}]
YAML

gives 1 -s orders
gives 1 -s models/orders/orders.sql
gives 1 -s model.shop.orders
gives 3 -s report
gives 4 -s kept
gives 5 --inline "select * from {{ ref('secret') }}"
gives 3 --inline '-- a comment
select {{ three() }}'
refused 'model.shop.lines' -s models/orders
refused 'did you mean.*orders' -s ordrs
refused 'is disabled' -s off
refused 'seed `codes` has no query' -s codes
refused 'not an incremental model' -s orders --incremental
refused 'models/broken.sql:1' -s broken
refused 'inline:1' --inline "select * from {{ ref('nothing') }}"
refused 'delete' --inline 'delete from orders'
refused 'required' --limit 1
refused 'standalone' -s orders --standalone
