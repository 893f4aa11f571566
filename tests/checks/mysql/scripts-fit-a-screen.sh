# No line of a script is over 120 columns, each model's text stands in it once, and a small load is short.
echo 'shop: {target: dev, outputs: {dev: {type: mysql, schema: main}}}' >profiles.yml
query='select id, day from daily_purchases'
hooks="pre_hook='do 1', post_hook=['alter table {{ this }} add unique (id)', 'grant select on {{ this }} to reader']"
model purchases "{{ config(materialized='incremental', unique_key='day') }} $query"
model merged "{{ config(materialized='incremental', unique_key=['id', 'day'], incremental_strategy='merge') }} $query"
model synced "{{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }} $query"
model strict "{{ config(materialized='incremental', on_schema_change='fail') }} $query"
model hooked "{{ config(materialized='table', $hooks) }} $query"
model called "{{ config(materialized='table', post_hook='call mask()') }} $query"
model granted "{{ config(grants={'select': ['reader']}) }} $query"
model contracted "{{ config(materialized='table') }} $query"
cat >models/schema.yml <<'YAML'
models:
  - name: contracted
    config: {contract: {enforced: true}, persist_docs: {columns: true}}
    columns: [{name: id, data_type: int, description: The key.}, {name: day, data_type: date}]
YAML
delsert compile -q || exit 1

for script in target/mysql/models/*.sql; do
  [ "$(wc -L <"$script")" -le 120 ] || fail "$script has long lines: $(grep -E '.{121}' "$script")"
  [ "$(grep -c "$query" "$script")" = 1 ] || fail "$script does not hold its query once"
done
read -r lines bytes < <(wc -lc <target/mysql/models/purchases.sql)
[ "$lines" -le 180 ] && [ "$bytes" -le 11000 ] || fail "purchases has $lines lines and $bytes bytes"
