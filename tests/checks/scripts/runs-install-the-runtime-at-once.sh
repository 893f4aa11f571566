# Runs that all find the runtime missing all succeed, at any default isolation level, and leave their session as it was.
model totals "{{ config(materialized='table') }} select 1 as id"
delsert compile || exit 1
for level in 'read committed' serializable; do
  sql "drop schema if exists public_delsert cascade;
    alter database $PGDATABASE set default_transaction_isolation = '$level'" 2>/dev/null
  runs=()
  for _ in 1 2 3 4; do
    psql -X -v ON_ERROR_STOP=1 -f target/postgres/runtime.sql -f target/postgres/models/totals.sql &
    runs+=($!)
  done
  for run in "${runs[@]}"; do wait "$run" || fail "a run failed under $level"; done
done

sql "drop schema public_delsert cascade; alter database $PGDATABASE reset default_transaction_isolation" 2>/dev/null
state="select current_user, current_setting('search_path'), current_setting('check_function_bodies')"
for _ in 1 2; do
  after=$(psql -XqAt -1 -v ON_ERROR_STOP=1 -f target/postgres/runtime.sql -c "$state")
  [ "$after" = "$(sql "$state")" ] || fail "the session was left with $after"
done
