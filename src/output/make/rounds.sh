# ---- The rounds of a staged run
#
# A node that needs an answer has its probe run in its place, and all below it stays idle. Then the
# project is compiled again with the answers, into .run/scripts, and make starts once more.

# compile_round first|resumed|next
compile_round() {
  (compile_again --round "$1" --round-dir "$here") 9>&- || return
  . ./.run/scripts/round.sh && write_rules .run/scripts/round.tsv
}

# Even the first round is compiled now, since the scripts may hold the run's start and id.
begin_rounds() {
  await "$make @begin" || return
  [ -f .run/plan/begun ] || return 0

  if [ -f .run/state/staged ]; then
    compile_round resumed
  else
    : >.run/state/staged && compile_round first
  fi
}

# make joins its flags of one letter into one word. Version 3.81 puts long flags before that.
goes_on_after_failure() {
  if [ -n "$keeps_going" ]; then return; fi

  for flags in $MAKEFLAGS; do
    case $flags in
      --?*) continue ;;
      *k*) return 0 ;;
      *) return 1 ;;
    esac
  done
  return 1
}

# make_rounds GOAL
# Makes a phase. Only a staged run has more than one round of it.
make_rounds() {
  phase_status=0
  while :; do
    [ -z "$signalled" ] || return 1
    await "$make $1" || phase_status=1
    [ -f .run/plan/answered ] || return $phase_status
    rm .run/plan/answered

    [ $phase_status = 0 ] || goes_on_after_failure || return 1
    [ -z "$signalled" ] && compile_round next || return 1
  done
}

fail_unrun() {
  printf '%-8s%s\n' error "$name" >&2
  fail "FAILED: $1"
}

# Runs the node's probe. Its answers are what the client writes to standard output.
ask() {
  printf 'probe   %s\n' "$name" >&2
  cat ".run/scripts/$script" >"$state.sql" || exit
  if ! run_client; then
    : >"$state.out"
    show_output
    fail_unrun "the probe for $name, which is in $state.sql"
  fi

  mv "$state.out" "$state.answers" && echo "$version" >>"$state.asked" || exit
  : >.run/plan/answered && : >"$state.failed"
}

show_errors() {
  sed 1d ".run/scripts/$script" >&2
  fail_unrun "$name"
}
