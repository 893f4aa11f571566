. "$CHECK_DIR/screens.bash"
close_gate
sql 'create view slow as select n as id, gate() as held from generate_series(1, 2) as n'
sql 'alter function gate() stable'
tested slow "$(on unique id)" "$(on not_null id)" "$(on not_null held)"

# Only the test that reads the slow column runs out of time.
PGOPTIONS='-c statement_timeout=1500' try --keep-going && fail "the run succeeded"
says '2 succeeded, 1 failed' 'statement timeout'

try & run=$!
signal_at_gate pg_cancel_backend
wait $run && fail "the run succeeded"
says '0 succeeded' 'user request'
