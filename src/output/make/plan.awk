# Reads the list of nodes, and chooses those that the goals need. It prints their rules for make,
# and writes their calls to the file `calls`.
BEGIN { FS = "\t" }

/^#/ { next }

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
  for (node = 1; node <= count; node++)
    if (node in chosen) write(node)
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

# A test joins the run if it reads some of its nodes, and needs no other.
function choose_their_tests(    node, parents, at, lacks) {
  for (node = 1; node <= count; node++) {
    if (role[node] != "test" || !split(awaits[node], parents, " ")) continue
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
function write_phase(phase,    node) {
  printf "\n.PHONY %s: @none", phase
  for (node = 1; node <= count; node++)
    if (node in chosen && phase_of(node) == phase) printf " %s", target[node]
  printf "\n%s: %s; @:\n", phase, phase == "@start" ? "@begin " : ""
}

function write(node,    recipe) {
  print "visit", role[node], skipping[node], arguments[node] >calls

  recipe = arguments[node]
  gsub(/\$/, "$$", recipe)
  printf "\n%s: %s %s\n", target[node], phase_of(node) == "@start" ? "@begin" : "@none", awaits[node]
  if (!is_idle[node]) printf "\t@$(run) %s\n", recipe
}
