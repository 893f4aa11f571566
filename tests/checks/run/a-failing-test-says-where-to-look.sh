# On each engine, a test that fails or warns names its file and the way to its rows. It prints rows only when asked.
rm profiles.yml
model m "{{ config(materialized='table') }} select 70001 as id union all select 70002 union all select 80001 union all select 80002"
echo "{{ config(severity='warn') }} select * from {{ ref('m') }} where id = 70001" >tests/warns.sql
echo "{{ config(warn_if='> 5', error_if='> 5') }} select * from {{ ref('m') }} where id = 70002" >tests/tolerates.sql
long=$(printf 'long_%.0s' $(seq 44))name
echo "select * from {{ ref('m') }}" >tests/$long.sql
echo '{% macro generate_schema_name(name, node) %}{{ target.schema }}{% endmacro %}' >macros/schema.sql
cat >models/tests.yml <<YAML
models:
  - name: m
    columns:
      - name: id
        data_tests:
          - not_null
          - accepted_values: {name: listed, arguments: {values: [70001, 70002], quote: false}}
YAML

played() { # DIALECT SCHEMA CLIENT
  dialect=$1 schema=$2 client=$3
  run() { { delsert compile --stdout --dialect $dialect --schema $schema "$@" | $client; } >../said 2>&1; }

  run --exclude listed $long || fail "$1: $(tail -n 3 ../said)"
  says 'test warns: failures = 1' 'file: tests/warns.sql:1' "rows: delsert show -s warns --dialect $1 --schema $2 [|] "
  lacks 70001 'tolerates.sql'
  run --exclude listed $long --show-failures 3 || fail "$1: $(tail -n 3 ../said)"
  says 'row of warns.*70001'; lacks 70002

  run -s listed && fail "$1: the run exited 0"
  says 'test listed: failures = 2' 'file: models/tests.yml:7' 'rows: delsert show -s listed'; lacks '8000[12]'
  run -s listed --show-failures 1 && fail "$1: the run exited 0"
  [ "$(grep -c 'row of listed.*8000[12]' ../said)" = 1 ] || fail "$1: not one row"
  run -s listed --store-failures --show-failures 1 && fail "$1: the run exited 0"
  says 'test listed: failures = 2' 'rows: select \* from .*listed' 'row of listed'; lacks 'delsert show'

  run -s $long && fail "$1: the run exited 0"
  says "test $long: failures = 4" "file: tests/$long.sql:1"
}
played postgres public 'psql -X'
played sqlite main 'sqlite3 shop.db'
played duckdb main 'duckdb shop.duckdb'
$MARIADB -e "create database told_$PGDATABASE"
played mysql told_$PGDATABASE "$MARIADB told_$PGDATABASE"
