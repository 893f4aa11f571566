# A new table gets statistics only if it is not small, and the same run goes on to join it.
table="{{ config(materialized='table') }}"
for name in joined behind_a_view summed; do model $name "$table select generate_series(1, 5000) as id"; done
model small "$table select 1 as id"
model a_view "select * from {{ ref('behind_a_view') }}"
model total "$table select sum(id) from {{ ref('summed') }}"
model mart "$table select id, current_setting('default_statistics_target') as target
from {{ ref('joined') }} join {{ ref('a_view') }} using (id) join {{ ref('small') }} using (id)"
analyzed="select distinct tablename from pg_stats where schemaname = 'public' order by 1"

build --exclude mart
expect "$analyzed" ''
build --dry-run
build
expect "$analyzed" 'behind_a_view joined'
expect 'select target from mart' 100

# A load that indexes the key of a table with no statistics gives it those of every column.
model keyed "{{ config(materialized='incremental', unique_key='id', post_hook='alter table {{ this }} set (autovacuum_enabled = off)') }}
select id, repeat('x', 100) as filler from generate_series(1, {{ 10 if is_incremental() else 40000 }}) as id"
build -s keyed; build -s keyed
expect "select attname from pg_stats where tablename = 'keyed' order by 1" 'filler id'
