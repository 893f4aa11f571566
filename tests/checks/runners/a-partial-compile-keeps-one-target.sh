# The scripts that a selection leaves out stay only if they are for the same place. Snapshots are never of two targets.
model a 'select 1 as id'
model b 'select 2 as id'
delsert compile && delsert compile -s a && [ -f target/postgres/models/b.sql ] || fail 'a script of this target went'
for flags in '--schema other' '--database other' '--target prod'; do
  delsert compile && delsert compile -s a $flags || exit 1
  [ ! -f target/postgres/models/b.sql ] || fail "b.sql stayed under $flags"
done

delsert snapshot && delsert snapshot -s a || exit 1
delsert snapshot -s a --target prod 2>../said && fail 'the snapshots are of two targets'
says 'two targets' 'public\.b'
delsert diff || fail 'the refusal changed a snapshot'
