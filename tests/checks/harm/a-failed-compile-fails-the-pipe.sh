# The pipe fails, and builds nothing, when one model of several does not compile.
model sound "{{ config(materialized='table') }} select 1 as id"
model broken "select * from {{ ref('missing') }}"
try && fail 'the pipe succeeded'
says missing
expect "select count(*) from pg_tables where tablename = 'sound'" 0
