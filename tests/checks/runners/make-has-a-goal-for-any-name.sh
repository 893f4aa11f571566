# Names that make cannot spell, that it keeps for itself or that two nodes share have goals too, and stay text.
echo 'models: {+materialized: table}' >>dbt_project.yml
odd="it's \$(touch x) \`touch x\` 100%: a\\b #;"
for name in all resume begin define export include models Makefile -k café 'a b' a_b twin "$odd"; do
  model "$name" 'select 1 as id'
done
echo 'select 1 where false' >tests/twin.sql
delsert compile || exit 1

builds() { # GOAL TABLE
  sql 'drop schema public cascade; create schema public' 2>/dev/null
  make -s -C target/postgres "$1" >../said 2>&1 || fail "make $1 failed: $(cat ../said)"
  got=$(sql "select tablename from pg_tables where schemaname = 'public'")
  [ "$got" = "$2" ] || fail "make $1 built $got"
}
for name in begin define export include models café a_b; do builds $name $name; done
for name in all resume Makefile -k; do builds model.$name $name; done
builds model.a_b 'a b'
builds model.twin twin; says '^1 succeeded'
builds twin twin; says '^2 succeeded'
builds model.it_s___touch_x___touch_x__100___a_b___ "$odd"
grep -qF -- "$odd ... " ../said || fail "the name is not in its line: $(cat ../said)"

make -s -j2 -C target/postgres >../said 2>&1 || fail 'the whole run failed'
says '^15 succeeded'
[ -z "$(find . -name x)" ] || fail 'a name was run'
