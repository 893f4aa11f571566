# ---- The client

# Whether the client's command names a path that was written for the target directory.
client_starts_here() {
  set -f
  for word in $CLIENT; do
    case $word in
      /*) ;;
      ../*) return 0 ;;
      ./*) if [ -e "$word" ]; then return 0; fi ;;
      *) if [ -f "$word" ]; then return 0; fi ;;
    esac
  done
  return 1
}

# client_folder TARGET_DIRECTORY
# Prints the folder to start the client in. Relative paths in a profile or a model start from the
# project, and `make -C` has left it.
client_folder() {
  if [ "$(pwd -P)" = "$1" ] && [ -n "$opens_files" ] && ! client_starts_here; then
    while [ ! -f dbt_project.yml ] && [ "$PWD" != / ]; do
      cd ..
    done
    [ -f dbt_project.yml ] || cd "$1"
  fi
  pwd
}

# In `psql | tee log` the script goes to the first command, and any may fail. There is no one
# process to kill, so a signal waits for the pipeline's end, which is then recorded.
run_pipeline() {
  trap signalled=yes HUP INT TERM
  if command -v bash >/dev/null; then
    bash -o pipefail -c "$CLIENT" <"$state.sql" 9>&-
  else
    sh -c "$CLIENT" <"$state.sql" 9>&-
  fi
}

# Gives $state.sql to the client. That does not get the lock, descriptor 9, which a process that it
# leaves behind would keep. It gets a signal, since otherwise it would commit a load that no one
# records.
run_client() {
  cd "$DELSERT_CLIENT_FOLDER" || return
  case $CLIENT in
    *'|'*) run_pipeline ;;
    *) await "$CLIENT"' <"$state.sql" 9>&-' ;;
  esac >"$state.out" 2>"$state.err"
  client_status=$?

  cd "$here" || return
  return $client_status
}

# read_text FILE
# Sets $text. Most nodes print one line, which takes no process to read.
read_text() {
  text=
  [ -s "$1" ] || return 0
  { IFS= read -r text && ! IFS= read -r more && [ -z "$more" ]; } <"$1" || text=$(cat "$1")
  text=$text$newline
}

# Leaves all that the client wrote in $said.
read_output() {
  read_text "$state.out" && output=$text
  read_text "$state.err" && errors=$text
  said=$output$errors
}

# Prints it at once, so that the lines of several clients do not mingle.
print_output() {
  printf '%s' "$output"
  printf '%s' "$errors" >&2
}

show_output() {
  read_output && print_output
}

open_session() {
  read -r started <"$states/started" && printf '%s' "$opening" && printf -- "$resume_run" "$started"
}
