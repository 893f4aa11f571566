# Before PostgreSQL 15 a merge fails by name and changes nothing.
model totals "{{ config(materialized='incremental', unique_key='id', incremental_strategy='merge') }}
select 1 as id, {{ var('amount', 1) }} as amount"
build
if holds "select current_setting('server_version_num')::int >= 150000"; then
  build --vars 'amount: 2'
  expect 'select amount from totals' 2
else
  try --vars 'amount: 2' && fail 'the merge passed'
  says 'a merge needs PostgreSQL 15' 'delete\+insert'
  expect 'select amount from totals' 1
fi
