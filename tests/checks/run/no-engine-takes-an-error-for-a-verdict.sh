# An error that quotes a count is an error, and a test's name is no count.
. "$CHECK_DIR/engines.bash" # It needs $MARIADB.
record_runs
echo "{{ config(severity='warn') }} select 1 as id union all select 2" >"tests/odd: failures = 7 name.sql"

played() {
  build
  says '^warn    odd: failures = 7 name \.\.\. 2 failures'

  rm tests/*
  case $engine in
    duckdb) echo "select 1 where error('x: failures = 3')" ;;
    sqlite) echo 'select * from "x: failures = 3"' ;;
    mysql) echo 'select * from `x: failures = 3`' ;;
  esac >tests/quoting.sql
  compile && ! make -C target/$engine CLIENT="$client" >../said 2>&1 || fail 'make did not fail at the test'
  says 'x: failures = 3' '^error   quoting'
  lacks '^fail '

  if [ $engine = mysql ]; then
    echo "select 1 as id from dual where cast('x: failures = 3' as signed) = 1" >tests/quoting.sql
    client="$client --force" try
    says '^error   quoting'
  fi
}
on_each_engine played
