# The project that the checks of this folder change.
mkdir snapshots
printf 'id,net,note\n1,100,a\n2,200,b\n' >seeds/raw.csv
model sales "{{ config(materialized='incremental', unique_key='id') }} select id, net, note from {{ ref('raw') }}"
model report "select id, net from {{ ref('sales') }}"
echo "{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all', target_schema='kept') }}
select id, net, note from {{ ref('raw') }} {% endsnapshot %}" >snapshots/history.sql
# try_migrate FLAGS: the pipe, with its messages in ../said. migrate FLAGS: the same, and it must succeed.
try_migrate() { { delsert migrate "$@" | psql -X; } >../said 2>&1; }
migrate() { try_migrate "$@" || fail "migrate $* failed: $(tail -n 3 ../said)"; }
