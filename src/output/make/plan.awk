# Reads the list of nodes, and chooses those that the goals need. It prints their rules for make,
# and writes their calls to the file `calls`. The readers behind each barrier go to a file beside it.
BEGIN { FS = "\t" }

/^#/ { next }

$3 == "screen" {
  screens++
  screen_target[screens] = $1
  screen_tests[screens] = $4
  screen_input[screens] = $5
  next
}

{
  count++
  target[count] = $1
  name[count] = $2
  role[count] = $3
  awaits[count] = $4
  arguments[count] = $5
  skipping[count] = $6
  is_idle[count] = $7 == "idle"
  position[$1] = count
}

END {
  choose_goals()
  choose_what_they_await()
  choose_their_tests()

  write_phase("@start")
  write_phase("@nodes")
  write_phase("@end")
  for (node = 1; node <= count; node++) {
    if (role[node] == "barrier") write_readers(node)
    if (node in chosen) write(node)
  }
  for (screen = 1; screen <= screens; screen++) write_screen(screen)
}

function choose_goals(    goals, asked, found, at, node) {
  split(ENVIRON["DELSERT_GOALS"], goals, " ")
  for (at in goals) asked[goals[at]]
  found["all"]

  for (node = 1; node <= count; node++) {
    if ("all" in asked || target[node] in asked || name[node] in asked) chosen[node]
    found[target[node]]
    found[name[node]]
  }

  for (at = 1; at in goals; at++) {
    if (goals[at] in found) continue
    printf "The last compile has no node named %s. Its goals are listed in %s.\n", goals[at], FILENAME | "cat >&2"
    exit 1
  }
}

# A node stands after all that it waits for, so one pass from the end finds them.
function choose_what_they_await(    node, parents, at) {
  for (node = count; node >= 1; node--) {
    if (phase_of(node) != "@nodes") chosen[node]
    if (!(node in chosen)) continue
    split(awaits[node], parents, " ")
    for (at in parents) chosen[position[parents[at]]]
  }
}

# A test joins the run if it reads some of its nodes, and needs no other. So does a barrier, for the tests below it.
function choose_their_tests(    node, parents, at, lacks) {
  for (node = 1; node <= count; node++) {
    if (role[node] !~ /^(test|barrier)$/ || !split(awaits[node], parents, " ")) continue
    lacks = 0
    for (at in parents)
      if (!(position[parents[at]] in chosen)) lacks++
    if (!lacks) chosen[node]
  }
}

# Each phase has a make of its own, since one may follow a failure in another.
function phase_of(node) {
  if (role[node] == "runtime" || role[node] == "start") return "@start"
  return role[node] == "end" ? "@end" : "@nodes"
}

# Here and below, a list begins with a name of ours, since make takes some first words for directives.
function write_phase(phase,    node, first) {
  printf "\n.PHONY %s: @none", phase
  for (node = 1; node <= count; node++)
    if (node in chosen && phase_of(node) == phase) printf " %s", target[node]

  first = phase == "@start" ? "@begin " : ""
  printf "\n%s: %s; @:\n", phase, first
}

function write_readers(barrier,    file) {
  file = ".run/plan/" target[barrier]
  print arguments[barrier] >file
  close(file)
}

function write(node,    recipe, first) {
  if (role[node] != "barrier") print "visit", role[node], skipping[node], arguments[node] >calls

  recipe = arguments[node]
  gsub(/\$/, "$$", recipe)
  first = phase_of(node) == "@start" ? "@begin" : "@none"
  printf "\n%s: %s %s\n", target[node], first, awaits[node]
  if (!is_idle[node]) printf "\t@$(recipes) run %s\n", recipe
}

# A screen waits for what its tests do, and they wait for it. It is left out unless they all run.
function write_screen(screen,    goal, file, tests, at) {
  split(screen_tests[screen], tests, " ")
  for (at in tests)
    if (!(position[tests[at]] in chosen)) return

  goal = screen_target[screen]
  file = ".run/plan/" goal
  print "screen_input=" screen_input[screen] >file
  for (at = 1; at in tests; at++) print "visit test -", arguments[position[tests[at]]] >file
  close(file)

  printf "\n.PHONY: %s\n%s: @none %s\n", goal, goal, awaits[position[tests[1]]]
  printf "\t@$(recipes) screen %s\n", goal
  for (at = 1; at in tests; at++) printf "%s: %s\n", tests[at], goal
}
