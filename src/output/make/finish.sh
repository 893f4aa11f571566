# ---- From the start of a run to its summary

# for_nodes ROLES FUNCTION [SCREEN]
# Calls the function for each node of the run, or of the screen, that has one of these roles, in the run's order.
for_nodes() {
  roles=$1
  action=$2
  . "./.run/plan/${3:-calls}"
}

# visit ROLE SKIPPED ARGUMENTS...
visit() {
  case " $roles " in
    *" $1 "*) ;;
    *) return 0 ;;
  esac
  before_skipped=$2
  shift 2
  take_node "$@"
  $action
}

# Whether the error of the node's model names it as a test that failed. It sets $failures to the count.
has_failed_in_gate() {
  find_gate && [ -s "$gate.failed" ] || return
  failures=$(cat "$gate.out" "$gate.err" 2>/dev/null | START="test $name: failures = " LC_ALL=C awk '
    index($0, ENVIRON["START"]) == 1 && match($NF, /^-?[0-9]+/) { print substr($NF, 1, RLENGTH); exit }')
  [ -n "$failures" ]
}

# Counts the node, and prints the client's commands for what the record lacks of it.
count_node() {
  if [ -s "$state.failed" ]; then
    failed=$((failed + 1))
    read -r failure <"$state.failed"
    if [ "$failure" = unreported ] && [ -n "$unreported" ]; then
      printf '%b%s' "$before_node" "$unreported$after_node"
    fi
  elif has_failed_in_gate; then
    failed=$((failed + 1))
    if [ "$failures" = 1 ]; then unit=failure; else unit=failures; fi
    printf 'fail    %s ... %s %s\n' "$name" "$failures" $unit >&2
    printf '%b%s' "$before_node" "${failed_in_gate%%"%s"*}$failures${failed_in_gate#*%s}$after_node"
  elif ! is_finished; then
    skipped=$((skipped + 1))
    printf 'skipped %s\n' "$name" >&2
    printf '%b%s' "$before_skipped" "$after_node"
  elif [ -s "$state.warned" ]; then
    warned=$((warned + 1))
  else
    succeeded=$((succeeded + 1))
  fi
}

# count_nodes ROLES
# One client records the skips, and the failures that their own clients did not.
count_nodes() {
  for_nodes "$1" count_node >.run/plan/unrecorded.sql
  [ -n "$records" ] && [ -s .run/plan/unrecorded.sql ] || return 0

  state=$here/.run/plan/record
  {
    open_session && printf '%s' "$open_runner" && cat .run/plan/unrecorded.sql && printf '%s' "$closing"
  } >"$state.sql"
  run_client || echo "Some skips or failures are not recorded. See $state.err." >&2
}

# Whether the run's next phase may start.
may_go_on() {
  [ -z "$signalled" ] || return
  [ $outcome = 0 ] && return
  [ -n "$keeps_going" ] && [ ! -s "$states/$runtime_key.failed" ]
}

# make_phase GOAL
make_phase() {
  make_rounds "$1" || outcome=1
}

# Hooks that follow a failure have not ended the run, so each resume runs them again.
end_after_failure() {
  for_nodes end unfinish
  make_phase @end
  count_nodes end
  for_nodes end unfinish
}

# Runs what follows the hooks at the start, and sums up the whole run.
go_on() {
  states=$here/.run/state
  succeeded=0 failed=0 skipped=0 warned=0

  if may_go_on && { [ $outcome = 0 ] || [ -z "$start_holds_back" ]; }; then make_phase @nodes; fi

  if ! may_go_on || ! grep -q '^visit end' .run/plan/calls; then
    count_nodes 'start node test end'
  else
    count_nodes 'start node test'
    if [ $outcome = 0 ]; then make_phase @end && count_nodes end; else end_after_failure; fi
  fi

  summary="$succeeded succeeded, $failed failed, $skipped skipped"
  if [ $warned != 0 ]; then summary="$summary, $warned warned"; fi
  echo "$summary" >&2
  [ $outcome = 0 ] && [ $failed = 0 ] && [ $skipped = 0 ]
}

"$@"
