# Each node has a line and a row with the run's id, whether it is skipped, fails or loses its client, and a summary follows.
model base "{{ config(materialized='table') }} select generate_series(1, 37) as id"
model broken "select * from {{ ref('base') }}, not_yet"
model below "select * from {{ ref('broken') }}"
model slow "{{ config(materialized='table') }} select gate() as id, '{{ invocation_id }}' as run from {{ ref('base') }}"
echo "{{ config(severity='warn') }} select * from {{ ref('base') }}" >tests/doubtful.sql
close_gate; open_gate
delsert compile || exit 1

made() { make -s -C target/postgres "$@" >../said 2>&1; }
recorded() { expect "select name, status from public_delsert.runs order by name, finished_at" "$1"; }
forget() { sql 'delete from public_delsert.runs'; }

made -j4 -k && fail 'the run passed'
says '^success base \.\.\. 37 rows, [0-9.]+ s$' '^error   broken \.\.\. ' '^skipped below$' '^warn    doubtful '
says '^2 succeeded, 1 failed, 1 skipped, 1 warned$'
[ "$(grep -cE '^(success|error|skipped|warn) ' ../said)" = 5 ] || fail "not one line for each node: $(cat ../said)"
recorded 'base|success below|skipped broken|error doubtful|warn slow|success'

# The summary of a resume is that of the whole run.
sql 'create table not_yet ()'
made resume || fail 'resume failed'
says '^4 succeeded, 0 failed, 0 skipped, 1 warned$'
recorded 'base|success below|skipped below|success broken|error broken|success doubtful|warn slow|success'
expect 'select count(*) from public_delsert.runs where invocation_id not in (select run from slow)' 0

# Without -k, what make did not start is skipped too. A client that writes to a log is recorded once.
sql 'drop table not_yet cascade' 2>/dev/null; forget
made CLIENT="psql -X >>$PWD/run.log 2>&1" && fail 'the run passed'
says '^error   broken \.\.\. [0-9.]+ s$' ' 1 failed, 2 skipped'
grep -q not_yet run.log || fail 'the log lacks the error'
recorded 'base|success below|skipped broken|error doubtful|warn slow|skipped'

stopped() { # COMMAND...
  forget; close_gate
  make -s -C target/postgres slow >../said 2>&1 & runner=$!
  at_gate; "$@"
  wait $runner && fail 'the run passed'
  open_gate; all_gone
  says '^error   slow' '^1 succeeded, 1 failed, 0 skipped'
  recorded 'base|success doubtful|warn slow|error'
}
end_make() { kill -TERM $runner; }
stopped end_make
stopped signal_at_gate pg_terminate_backend

made CLIENT=false && fail 'a run without a client passed'
says 'FAILED: runtime' 'not recorded' '^0 succeeded, 0 failed, 5 skipped$'
