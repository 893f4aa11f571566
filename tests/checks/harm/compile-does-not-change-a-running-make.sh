# When someone compiles meanwhile, make keeps the scripts that it started with, and run.sql keeps them or stops.
model slow "{{ config(materialized='table') }} select gate() as id"
model history "{{ config(materialized='incremental', unique_key='id') }} select id from {{ ref('slow') }}"
close_gate; open_gate; build
sql 'insert into history values (100), (101)'

meanwhile() { # FLAGS RUNNER...
  delsert compile || exit 1
  close_gate
  "${@:2}" & runner=$!
  at_gate; delsert compile $1 || exit 1
  open_gate; wait $runner
}
meanwhile '-s history --full-refresh' make -s -C target/postgres || fail 'make stopped'
meanwhile '--target prod' make -s -C target/postgres || fail 'make stopped'
meanwhile '--full-refresh' psql -X -f target/postgres/run.sql && fail 'run.sql went on with another script'
meanwhile '-s slow' psql -X -f target/postgres/run.sql || fail 'run.sql stopped, though its next script is as it was'
expect "select count(*), to_regnamespace('prod') is null from history" '3|t'
