# With names of 40 characters, no line is over 120 columns, on any engine and for any kind of node.
name=daily_purchases_by_customer_and_category
key=purchase_reference_number_of_each_seller
other=day_on_which_the_purchase_was_registered
query="
select $key, $other from raw"
mkdir snapshots

node() { model "${name:0:-${#1}}$1" "{{ config($2) }} $query"; }
keyed="materialized='incremental', unique_key='$key'"
node _view "materialized='view'"
node _table "materialized='table'"
node _hooked "materialized='table', pre_hook='select 1', post_hook='select 2'"
node _append "materialized='incremental'"
node _replace "$keyed"
node _pair "materialized='incremental', unique_key=['$key', '$other']"
node _merge "$keyed, incremental_strategy='merge', merge_update_columns=['$other']"
node _fail "$keyed, on_schema_change='fail'"
node _grow "$keyed, on_schema_change='append_new_columns'"
node _sync "$keyed, on_schema_change='sync_all_columns'"
node _narrow "$keyed, incremental_predicates=['1 = 1']"

printf '%s,%s\n1,2020-01-01\n' $key $other >seeds/$name.csv
cat >models/schema.yml <<YAML
models:
  - name: ${name:0:-6}_table
    columns:
      - name: $key
        data_tests:
          - unique: {name: ${name:0:-1}1}
          - not_null: {name: ${name:0:-1}2}
          - accepted_values: {name: ${name:0:-1}3, arguments: {values: [a, b]}}
          - relationships: {name: ${name:0:-1}4, arguments: {to: "ref('$name')", field: $key}}
YAML

is_narrow() {
  delsert compile -q --dialect $1 --schema analytics_staging || exit 1
  wide=$(grep -rhE --include '*.sql' '.{121}' target/$1 | sort -u)
  [ -z "$wide" ] || fail "$1: $wide"
}
is_narrow trino

history() {
  echo "{% snapshot ${name:0:-${#1}}$1 %} {{ config(unique_key='$key', $2) }} $query {% endsnapshot %}" >snapshots/$1.sql
}
history _time "strategy='timestamp', updated_at='$other'"
history _check "strategy='check', check_cols=['$other'], hard_deletes='new_record'"
history _all "strategy='check', check_cols='all', hard_deletes='invalidate'"
for dialect in postgres duckdb sqlite mysql; do is_narrow $dialect; done
