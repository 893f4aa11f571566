# ---- One node

# take_node NAME SCRIPT VERSION TRAITS BEFORE
# Makes it the node that the functions below work on.
take_node() {
  name=$1
  script=$2
  version=$3
  traits=$4
  before_node=$5
  state=$states/${script%%-*}
}

has_trait() {
  case ,$traits, in
    *,"$1",*) return 0 ;;
    *) return 1 ;;
  esac
}

# For a test that runs before its model's commit: sets $gate to that model's $state.
find_gate() {
  case $traits in
    *,gate=*) gate=${traits#*,gate=} && gate=$states/${gate%%,*} ;;
    *) return 1 ;;
  esac
}

# Whether the node is a test that its model's script has passed. A model that was not loaded again
# has not run the tests that it has now.
is_settled() {
  has_trait settled && find_gate && [ ! -s "$gate.spared" ]
}

is_finished() {
  [ -f "$state.done" ] && read -r finished <"$state.done" && [ "$finished" = "$version" ]
}

unfinish() {
  if [ -f "$state.done" ]; then : >"$state.done"; fi
}

# unfinish_readers KEY...
# A key with an @ names a list of more. None of those can finish before all that name the list have,
# so it is needed only once.
unfinish_readers() {
  for key in "$@"; do
    case $key in
      @*) unfinish_listed ".run/plan/$key" ;;
      *) if [ -f "$states/$key.done" ]; then : >"$states/$key.done"; fi ;;
    esac
  done
}

unfinish_listed() {
  if read -r keys <"$1"; then unfinish_readers $keys && : >"$1"; fi
}

runtime_input() {
  open_session && printf '%s' "$before_runtime" || return
  cat ".run/scripts/$script" && printf '%s' "$after_runtime$closing"
}

node_input() {
  open_session && printf '%s%b' "$open_runner" "$before_node" || return

  if ! is_settled; then
    if has_trait bare; then printf '%s' "$before_bare" || return; fi
    cat ".run/scripts/$script" || return
    if has_trait bare; then printf '%s' "$after_bare" || return; fi
  fi

  printf '%s' "$after_node$close_runner$closing"
}

# Sets $status to what the client's line for the node says, and fails if it printed none.
find_line() {
  for status in 'success ' 'pass    ' 'warn    ' 'fail    ' 'error   ' 'partial '; do
    case $said in
      *"$status$name ... "*) status=${status%% *} && return ;;
    esac
  done
  return 1
}

# Sets $status, and prints the line that the client has not. The node began when its input was written.
print_line() {
  if ! has_trait test; then
    status=error
    [ $client_status != 0 ] || status=success
  else
    case $client_status:$said in
      0:*"test $name: failures = "[0-9-]*) status=warn ;;
      0:*) status=pass ;;
      *"test $name: failures = "[0-9-]*) status=fail ;;
      *) status=error ;;
    esac
  fi

  took=$({ date -r "$state.sql" +%s.%N && date +%s.%N; } 2>/dev/null |
    LC_ALL=C awk 'NR == 1 { began = $1 } NR == 2 { printf " ... %.2f s", $1 - began }')
  printf '%-8s%s%s\n' "$status" "$name" "$took" >&2
}

# Sees that the node has a line, and notes whether its client has recorded it.
settle_line() {
  if find_line; then
    echo reported >"$state.failed"
  else
    print_line
    # A client that ends by itself without a word has its output sent elsewhere.
    if [ -z "$said" ] && [ $client_status -lt 128 ] && [ -z "$signalled" ]; then echo reported >"$state.failed"; fi
  fi
}

# Runs the node's client, and notes how it ended.
run_node() {
  client_status=1

  # The end is noted before anything is printed, since a closed pipe would end this shell.
  if run_client; then
    if has_trait table; then : >"$state.loaded"; fi
    echo "$version" >"$state.done" || client_status=1
  fi
  show_output
  settle_line

  if [ "$status" = warn ]; then echo yes >"$state.warned"; elif [ -s "$state.warned" ]; then : >"$state.warned"; fi
  return $client_status
}

# The runtime finds out by itself whether it has anything to do, and is no node to announce.
run_runtime() {
  runtime_input >"$state.sql" && run_client
  installed=$?
  show_output
  return $installed
}

# Whether this run has the node's rows already. It fails the node if that is not known.
has_appended() {
  has_trait appends || return
  [ -f "$state.loaded" ] && return
  [ -f "$state.unsure" ] || return

  printf '%-8s%s\n' error "$name" >&2
  fail "FAILED: $name may have appended its rows before it failed. Look at its table, and then resume after one of:" \
    "  touch '$state.loaded'   # the rows are there" \
    "  rm '$state.unsure'      # they are not"
}

begin_recipe() {
  here=$PWD
  states=$here/.run/state
  if [ -n "$staged" ]; then . ./.run/scripts/round.sh; fi
}

# run NAME SCRIPT VERSION TRAITS BEFORE KEY...
# Runs one script, unless this run has finished it. The keys are those of the nodes that read it.
run() {
  begin_recipe
  take_node "$@"
  shift 5
  if is_finished; then return; fi

  # Its screen was cancelled, or lost its client.
  if has_trait test && [ -s "$state.failed" ]; then fail "FAILED: $name"; fi

  # It counts as failed until it has ended well, since this shell may be killed.
  echo unreported >"$state.failed" || exit

  if has_trait runtime; then
    run_runtime || fail "FAILED: $name"
    : >"$state.failed"
    return
  elif has_trait asks; then
    ask
    return
  elif has_trait fails; then
    show_errors
  elif has_appended; then
    printf '%s: not loaded again, since this run has its rows already. %s\n' \
      "$name" 'To compute them anew, use --full-refresh.' >&2
    echo yes >"$state.spared" && echo "$version" >"$state.done" && : >"$state.failed"
    return
  fi

  printf '%s\n' "$name"
  node_input >"$state.sql" || fail "FAILED: $name"

  # From here on the database may change, so this node and its readers no longer count as finished.
  unfinish
  unfinish_readers "$@"
  if has_trait commits-early; then : >"$state.unsure"; fi

  run_node || fail "FAILED: $name"
  : >"$state.failed" && : >"$state.sql"
}
