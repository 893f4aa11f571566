# When an orchestrator ends the client, the load does not go on and commit, so that the retry does not load it twice.
model ticks "{{ config(materialized='incremental') }} select gate() as id"
close_gate; open_gate; build
delsert compile --stdout >stream.sql && delsert compile || exit 1

killed() {
  close_gate
  "$@" & client=$!
  at_gate; kill -TERM $client; wait $client
  open_gate; all_gone
  expect 'select count(*) from ticks' 1
}
killed psql -X -f stream.sql
killed psql -X -f target/postgres/run.sql
killed psql -X -v ON_ERROR_STOP=1 -c 'begin isolation level read committed' -f target/postgres/models/ticks.sql -c commit
killed python3 "$CHECK_DIR/../../../docs/run_scripts.py" target/postgres ''
killed make -s -C target/postgres
make -s -C target/postgres resume || fail 'resume failed'
expect 'select count(*) from ticks' 2
