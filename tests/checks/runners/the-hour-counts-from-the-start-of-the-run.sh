# A run that began in time goes on to its end, and one that begins too late changes nothing.
rm profiles.yml
model a_first "{{ config(materialized='table') }} select 1 as id"
model today "{{ config(materialized='table') }} select {{ modules.datetime.date.today().year }} as y from {{ ref('a_first') }}"
$MARIADB -e "create database clock_$PGDATABASE"

# The check cannot wait an hour, so it moves the limit to 2001, and the start of a run that was in time to 2000.
expire() { sed -E "s/> (epoch\(timestamp )?('+)2[0-9]{3}-/> \1\22001-/; s/^expires='2[0-9]{3}/expires='2001/" "$@"; }
played() { # DIALECT SCHEMA CLIENT
  delsert compile --dialect $1 --schema $2 && delsert compile --stdout --dialect $1 --schema $2 >stream.sql || exit 1
  expire -i target/$1/.stream/* target/$1/models/today.sql target/$1/run.sql

  expire stream.sql | $3 >../said 2>&1 && fail "$1: a late stream ran"
  says today --clock
  make -s -C target/$1 CLIENT="$3" >../said 2>&1 && fail "$1: a late make ran"
  says today --clock
  echo 'select * from a_first;' | $3 2>&1 | grep -qi error || fail "$1: a late run built its first model"

  mkdir -p target/$1/.run/state
  echo '2000-01-01 00:00:00.000000 00000000-0000-4000-8000-000000000000' >target/$1/.run/state/started
  make -s -C target/$1 CLIENT="$3" resume || fail "$1: a make that began in time stopped"
  $3 <target/$1/models/today.sql >../said 2>&1
  says today --clock
  $3 <stream.sql || fail "$1: a fresh stream failed"
}
played postgres public 'psql -X'
played sqlite main 'sqlite3 shop.db'
played duckdb main 'duckdb shop.duckdb'
played mysql clock_$PGDATABASE "$MARIADB clock_$PGDATABASE"
