# Each version has its own routines, a script refuses any other, and dropping the schema takes nothing else along.
model totals "{{ config(materialized='incremental', unique_key='id', indexes=[{'columns': ['id']}]) }} select 1 as id"
model report "select * from {{ ref('totals') }}"
delsert compile || exit 1
run() { psql -X -v ON_ERROR_STOP=1 -f "$1" >../said 2>&1; }
version=$(grep -oP 'enter_\K\w+' target/postgres/models/totals.sql | head -n 1)
sed "s/$version/000000/g" target/postgres/runtime.sql >../other-runtime.sql
sed "s/$version/000000/g" target/postgres/models/totals.sql >../other-totals.sql

run ../other-runtime.sql || fail 'the other release did not install'
run target/postgres/models/totals.sql && fail 'a script ran on the routines of another version'
says 'run runtime\.sql'
expect "select to_regclass('totals') is null" t

build
run ../other-totals.sql || fail 'the run of the other release was broken off'

# A routine that has gone is made again.
sql "drop procedure public_delsert.enter_$version"
build

sql 'drop schema public_delsert cascade' 2>/dev/null
expect 'table report' 1
build
expect 'table report' 1
