# The command for a test's rows selects that test, whatever its name holds.
echo 'select 1 as id' >"tests/it's \$(touch ran), a+b.sql"
echo 'select 1 as id where false' >tests/other.sql
try && fail 'the run exited 0'
command=$(sed -n 's/^  rows: delsert show \(.*\) | psql -X$/\1/p' ../said)
[ "$(bash -c "delsert ls -q --output name $command")" = "it's \$(touch ran), a+b" ] || fail "wrong command: $command"
[ ! -e ran ] || fail 'the name ran as a command'
