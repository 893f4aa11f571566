# On each engine, --limit gives the first rows in the query's own order, whatever the query ends in.
rm profiles.yml
model base "{{ config(materialized='ephemeral') }} select 1 as id union all select 2 union all select 3 union all select 4"
model above "{{ config(materialized='ephemeral') }} select id from {{ ref('base') }} order by id desc -- last"
gives() { # ROWS FLAGS...
  got=$(delsert show --dialect $dialect --schema main "${@:2}" | $client | xargs)
  [ "$got" = "$1" ] || fail "$dialect: ${*:2} gave $got"
}
ends() { gives "$1" --limit 2 --inline "select id from {{ ref('base') }} $2"; }

played() {
  dialect=$1 client=$2
  gives '4 3 2 1' -s above
  gives '4 3' -s above --limit 2
  gives '' -s above --limit 0
  gives '4 3 2 1' -s above --limit -1
  ends '4 3' 'order by id desc;'
  ends '4' 'order by id desc limit 1'
  ends '3 2' 'order by id desc limit 3 offset 1 -- last'
  ends '9 4' 'union all select 9 order by 1 desc'
  ends '1' 'where id in (select 1)'
  gives '1' --limit 1 --inline 'values (1), (2)'
}
played postgres 'psql -XqAt'
ends '4 3' 'order by id desc limit all'
ends '2 1' 'order by id desc offset 2'
ends '4 3' 'order by id desc fetch first 3 rows only'
gives '3 2' --limit 2 --inline '(select generate_series(1, 3) order by 1 desc limit 3)'
played duckdb 'duckdb -list -noheader'
played sqlite sqlite3
ends '3 2' 'order by id desc limit 1, 3'
played mysql "$MARIADB -N"
ends '3 2' 'order by id desc limit 1, 3'
