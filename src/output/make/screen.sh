# ---- A screen
#
# One client sends it, and reports the tests that it proves. Those are then finished, so their own
# rules start no client. The file .run/plan/GOAL sets screen_input, and visits the screen's tests.

# Whether make sees what a client prints, and so can learn which tests it has reported. A make asks once.
is_heard() {
  if [ -f .run/plan/heard ]; then return; fi
  if [ -f .run/plan/unheard ]; then return 1; fi

  state=$here/.run/plan/$goal
  printf '%s' "$opening$print_mark$closing" >"$state.sql" && run_client
  read_output
  case $said in
    *"$proved_mark"*) : >.run/plan/heard ;;
    *) : >.run/plan/unheard && return 1 ;;
  esac
}

survey_test() {
  if is_finished; then has_finished_test=yes; fi
  if [ -z "$first_state" ]; then first_name=$name first_state=$state; fi
}

finish_if_proved() {
  position=$((position + 1))
  case ,$proved, in
    *,$position,*) ;;
    *) return 0 ;;
  esac

  if [ -s "$state.warned" ]; then : >"$state.warned"; fi
  echo "$version" >"$state.done" && names=$names$name$newline
}

# Sets $proved to the positions that the client printed, and takes that line out of its output.
read_proved() {
  proved=
  case $said in
    *"$proved_mark {"*) proved=${said##*"$proved_mark {"} && proved=${proved%%'}'*} ;;
  esac
  output=${output%"$proved_mark {"*}
  errors=${errors%"$proved_mark {"*}
}

# screen GOAL
# It does not fail, since that would hold back all its tests. Its client's failure is the first test's.
screen() {
  goal=$1
  begin_recipe

  # A resumed run has had this screen, and has only the tests left that it did not prove.
  has_finished_test= first_state=
  for_nodes test survey_test "$goal"
  if [ -n "$has_finished_test" ] || ! is_heard || [ -n "$signalled" ]; then return 0; fi

  name=$first_name state=$first_state traits=test
  echo unreported >"$state.failed" || exit
  { open_session && printf '%s%b%s' "$open_runner" "$screen_input" "$close_runner$closing"; } >"$state.sql" || exit

  client_status=1
  run_client
  read_output && read_proved
  if [ $client_status != 0 ]; then
    printf '%s\n' "$name"
    print_output && settle_line
    return 0
  fi

  : >"$state.failed" && : >"$state.sql"
  position=0 names=
  for_nodes test finish_if_proved "$goal"
  printf '%s' "$names"
  print_output
}
