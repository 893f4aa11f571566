# A node's script is its own steps and little else, on every engine.
model purchases "{{ config(materialized='incremental', unique_key='day') }}
select id, item, amount, day from daily_purchases"
model a_view 'select 1 as id'
model a_table "{{ config(materialized='table') }} select 1 as id"
within() { # DIALECT MODEL LINES BYTES
  delsert compile -q --dialect $1 --schema main || exit 1
  read -r lines bytes widest < <(wc -lcL <target/$1/models/$2.sql)
  [ $lines -le $3 ] && [ $bytes -le $4 ] && [ $widest -le 120 ] || fail "$1 $2: $lines lines, $bytes bytes, $widest columns"
}
within postgres purchases 35 2000; within postgres a_table 25 1400; within postgres a_view 20 1200
within mysql purchases 180 11000
for dialect in duckdb sqlite trino; do within $dialect purchases 100 5500; done

# Other small models. Some are over the budgets above, so these limits keep them from growing.
query='select order_id, item, amount, day from daily_purchases'
model customer_orders_daily "{{ config(materialized='incremental', unique_key='order_id') }}
$query"
model filtered "{{ config(materialized='incremental', unique_key='day') }}
select id, item, amount, day from daily_purchases
{% if is_incremental() %} where day >= (select max(day) from {{ this }}) {% endif %}"
model pair "{{ config(materialized='incremental', unique_key=['order_id', 'day']) }}
$query"
for name in customer_orders_daily filtered pair; do within postgres $name 36 2000; within trino $name 100 5500; done
for name in customer_orders_daily filtered; do within duckdb $name 100 5500; within sqlite $name 102 5800; done
within mysql filtered 180 11100; within mysql customer_orders_daily 180 11400
within mysql pair 205 12500; within duckdb pair 125 6700; within sqlite pair 120 7000
