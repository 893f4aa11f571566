# Where the stored columns may differ from the query's, a macro gets the stored ones, as it does in dbt.
. "$CHECK_DIR/stages.bash"
rm models/*
names() { echo "select '{% if execute %}{{ adapter.get_columns_in_relation(ref('$1')) | map(attribute='name') | join(' ') }}{% endif %}' as names from {{ ref('$1') }} limit 1"; }
model kept "{{ config(materialized='incremental') }} select 1 as id, 2 as lost"
model altered "{{ config(materialized='table', post_hook='alter table {{ this }} add column added int') }} select 1 as id"
model passed_on "$table select * from {{ ref('altered') }}"
model plain "$table select 1 as id"
for name in kept passed_on plain; do model "of_$name" "$table $(names $name)"; done
staged; run_make; lacks 'probe +of_plain'
expect 'select names from of_passed_on' 'id added'

model kept "{{ config(materialized='incremental', on_schema_change='append_new_columns') }} select 1 as id, 3 as gained"
model plain "$table select 1 as id, 2 as unbuilt"
staged --exclude plain; run_make
expect 'select names from of_kept' 'id lost gained'
expect 'select names from of_plain' id

# A view that waits for its answer does not keep its table from changing.
sql "create table inbox as select 'red' as colour"
model colours "$table select * from inbox"
model wide "$(pivot colour colours | sed 's/{{ config[^}]*}}//')"
staged -s +wide; run_make
model colours "$table select colour::varchar(9) from inbox"
staged -s +wide; run_make; expect 'select red from wide' red_ish
