# ---- The run

# Waits for any other make in this folder. The lock lasts as long as the run's last process.
lock() {
  if ! command -v flock >/dev/null; then
    lock_with_link
    return
  fi

  exec 9>.run/lock
  if ! flock -n 9; then
    echo 'Waiting for another run in this folder.' >&2
    flock 9
  fi
}

# Without flock, the lock is a link that names its holder, since only one process can make it.
lock_with_link() {
  if holder=$(readlink .run/lock.pid) && ! kill -0 "$holder" 2>/dev/null; then
    rm -f .run/lock.pid
  fi
  ln -s $$ .run/lock.pid 2>/dev/null || fail 'Another run is under way in this folder.'
}

# Sets the goals of this run, which a resumed run keeps.
settle_goals() {
  case " $DELSERT_GOALS " in
    ' resume ')
      DELSERT_RESUMES=yes
      DELSERT_GOALS=all
      if [ -f .run/state/started ] && [ -f .run/state/goals ]; then read -r DELSERT_GOALS <.run/state/goals; fi
      ;;
    *' resume '*) fail 'resume goes on with the goals of the last run, and takes no others.' ;;
    *) DELSERT_RESUMES= ;;
  esac
  export DELSERT_GOALS DELSERT_RESUMES
}

# plan NODES
# Writes the rules for the goals. The list of nodes is named after the files of its compile.
plan() {
  [ -f "@SUPPORT@/$1" ] || fail 'The project was compiled again while this run waited. Start it again.'
  rm -rf .run/plan && mkdir .run/plan && write_rules "@SUPPORT@/$1"
}

# write_rules LIST
write_rules() {
  : >.run/plan/calls || return
  {
    # make starts a recipe that is only a command and its words without a shell of its own.
    printf '%s\n' '.SUFFIXES:' '.PHONY: @none @begin @start @nodes @end' "recipes = sh .run/scripts/${0##*/}"
    [ -n "$shares_database" ] || echo '.NOTPARALLEL:'
    printf '@none: ;\n@begin:\n\t@sh @SUPPORT@/%s begin\n' "${0##*/}"
    awk -v calls=.run/plan/calls "$planner" "$1"
  } >.run/plan/Makefile
}

# enter NODES GOAL MAKE...
# Locks the target directory, and makes one run in it for all the goals.
enter() {
  nodes=$1
  DELSERT_GOALS=${DELSERT_GOALS:-$2}
  [ "$2" = "${DELSERT_GOALS%% *}" ] || return 0
  shift 2

  here=$(CDPATH='' cd -- "$(dirname "$0")/.." && pwd -P) || exit
  DELSERT_CLIENT_FOLDER=$(client_folder "$here")
  export DELSERT_CLIENT_FOLDER

  cd "$here" && mkdir -p .run && lock || exit
  settle_goals
  plan "$nodes" || exit

  make="$* ${keeps_going:+-k} -f .run/plan/Makefile"
  if [ -n "$staged" ]; then begin_rounds || exit; fi
  make_rounds @start
  outcome=$?

  # Nothing has begun under `make -n`, or if the run was refused.
  if [ -f .run/plan/begun ]; then
    go_on
  else
    [ $outcome = 0 ] && $make @nodes @end
  fi
}

# Prints a random UUID of version 4.
new_id() {
  od -An -N16 -tx1 /dev/urandom |
    tr -d ' \n' |
    sed -E 's/(.{8})(.{4}).(.{3}).(.{3})/\1-\2-4\3-8\4-/'
}

refuse_expired_scripts() {
  start_digits=$(printf '%.19s' "$started" | tr -dc 0-9)
  if [ -n "$expires" ] && [ "$start_digits" -gt "$expires" ]; then
    fail "$expired"
  fi
}

# The start is removed first and written last, so a state that is half cleared is never resumed.
clear_state() {
  rm -f .run/state/started
  find .run -mindepth 1 -maxdepth 1 ! -name 'lock*' ! -name plan -exec rm -rf {} +

  mkdir .run/state
  printf '%s\n' "$DELSERT_GOALS" >.run/state/goals
  printf '%s\n' "$started" >.run/started
  mv .run/started .run/state/started
}

# Hard links are quicker than copies, but some systems have none.
copy_scripts() {
  rm -rf .run/scripts
  if ! cp -Rl @SUPPORT@ .run/scripts 2>/dev/null; then
    rm -rf .run/scripts
    cp -R @SUPPORT@ .run/scripts
  fi
}

# begin
# Gives the run one start time and one id, which a resumed run keeps.
begin() {
  set -e
  if [ -f .run/plan/begun ]; then return; fi
  if [ -n "$DELSERT_RESUMES" ] && [ -f .run/start ]; then
    fail 'An older delsert began this run, so what it finished is not known. Start a new run.'
  fi

  if [ -n "$DELSERT_RESUMES" ] && [ -f .run/state/started ]; then
    if [ -n "$staged" ] && [ ! -f .run/state/staged ]; then
      fail 'The last run was not compiled with --staged, so this one cannot resume it. Start a new run.'
    fi
    started=$(cat .run/state/started)
    refuse_expired_scripts
    find .run/state -name '*.failed' -exec rm {} +
  else
    started="$(date -u '+%Y-%m-%d %H:%M:%S.000000') ${settled_id:-$(new_id)}"
    refuse_expired_scripts
    clear_state
  fi

  copy_scripts
  : >.run/plan/begun
}
