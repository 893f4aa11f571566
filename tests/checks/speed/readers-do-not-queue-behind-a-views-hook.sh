# An unchanged view needs its exclusive lock to get an option from a hook, or to lose it. Readers pass while it waits.
model v "{{ config(post_hook=var('hook', [])) }} select 1 as id"
build

# passes FLAGS: a run waits for a long reader, and a short one gets through meanwhile.
passes() {
  close_gate
  psql -Xqc 'select gate() from v' >/dev/null & at_gate
  build "$@" &
  eventually holds "select ($others and wait_event_type = 'Lock') > 0"
  PGOPTIONS='-c lock_timeout=3s' psql -Xqc 'select from v' >/dev/null; status=$?
  open_gate; wait
  [ $status = 0 ] || fail "the reader queued: $*"
}
options="select reloptions from pg_class where relname = 'v'"

passes --vars "{hook: 'alter view v set (security_barrier = true)'}"
expect "$options" '{security_barrier=true}'
passes
expect "$options" ''
