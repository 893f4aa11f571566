# Make builds, fails and resumes with each engine's client, from the project's folder or from elsewhere.
rm profiles.yml
model ticks "{{ config(materialized='incremental') }} select 'café' as word, '{{ invocation_id }}' as run"
model last "{{ config(materialized='table') }} select word from {{ ref('ticks') }}, not_yet"

played() { # DIALECT SCHEMA CLIENT
  delsert compile --dialect $1 --schema $2 || exit 1
  make -s -j2 -C target/$1 CLIENT="$3" >../said 2>&1 && fail "$1: the run succeeded"
  says 'FAILED: last' '^success ticks \.\.\. ' '^error   last \.\.\. ' '^1 succeeded, 1 failed, 0 skipped$'
  echo 'create table not_yet as select 1 as id;' | $3
  make -s -j2 -C target/$1 CLIENT="$3" resume || fail "$1: resume failed"
  echo "select 'rows', count(*) from last where word = 'café';" | $3 | grep -qE 'rows[^0-9]+1' || fail "$1: wrong rows"
}
played sqlite main 'sqlite3 shop.db'
played duckdb main 'duckdb shop.duckdb'
$MARIADB -e "create database made_$PGDATABASE"
played mysql made_$PGDATABASE "$MARIADB made_$PGDATABASE"

make -s -C target/duckdb CLIENT='duckdb ../../shop.duckdb' || fail 'a path from the target directory failed'
mv target 'my target'; mkdir -p ../elsewhere/.run; touch ../elsewhere/.run/mine; cd ../elsewhere
make -s -f '../project/my target/sqlite/Makefile' CLIENT='sqlite3 ../project/shop.db' || fail 'make -f failed'
[ -f .run/mine ] || fail "make -f removed another folder's .run"
make -n -f '../project/my target/sqlite/Makefile' CLIENT=false >/dev/null || fail 'make -n ran something'
[ "$(sqlite3 ../project/shop.db 'select count(*) from ticks')" = 2 ] || fail 'the second run did not load once'
