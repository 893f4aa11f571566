# @SIGNATURE@. The Makefile calls enter, and the rules which that writes call begin, run and screen.
#
# .run/plan holds the rules of this make, and .run/scripts the scripts, where no compile touches
# them. .run/state has the run's start and goals, and these files for each node:
#   KEY.done      the version of the script that finished, until something above it runs again
#   KEY.failed    unless empty, it failed in this make, and was `reported` by its client or not
#   KEY.warned    unless empty, it passed with a warning
#   KEY.loaded    its table was built or loaded in this run
#   KEY.unsure    it began an append that may have been committed even though the script failed
#   KEY.sql       what its client reads; KEY.out and KEY.err are what that writes
#   KEY.asked     in a staged run, the version of each probe that has run for it
#   KEY.answers   what the last of those printed
#
# The compile has set these variables:
#   opening, closing    what the client gets first and last
#   resume_run          a format for printf, which tells a session the run's start and id
#   *_runtime           what goes around the runtime
#   open_runner         what lets the client print and record its nodes
#   *_bare              what goes around a script that has no transaction of its own
#   after_node          has the client print and record the node
#   close_runner        has it fail if the node did
#   unreported          takes the place of a script whose client did not report its failure
#   failed_in_gate      takes that of a test which failed before its model's commit, with %s for its count
#   records             set if the client records the run
#   settled_id          the run's id, if the scripts hold it already
#   expires, expired    the last second at which a run may start, and the message after that
#   opens_files         set if the client opens the database's files itself
#   shares_database     set if several clients may work on the database at once
#   keeps_going         set if the run goes on after a failure, up to the hooks at its end
#   start_holds_back    set if even then no node follows a failed hook at the start
#   staged              set if the run has rounds. Each sets these anew, and compile_again compiles it
#   runtime_key         the KEY of the runtime
#   proved_mark         what a screen's client prints before the positions of the tests that it proved
#   print_mark          has a client print only that
#   planner             the awk program that writes the rules

@VARIABLES@

newline='
'

# Once a signal has come, no further script starts.
signalled=

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# await COMMAND
# Runs a command line, and passes a signal on to it.
await() {
  trap 'kill $! 2>/dev/null; signalled=yes' HUP INT TERM
  eval "$1 &"

  # A signal ends the first wait early, and only the second learns how the command ended.
  wait $! && return
  [ -n "$signalled" ] && wait $!
}
