# For checks that play on each engine whose client stops at the first error.
rm profiles.yml

# on_each_engine FUNCTION: calls it with $engine, $schema, $client and the table $runs set, each time in a new database.
on_each_engine() {
  cp -R . ../pristine
  for engine in duckdb sqlite mysql; do
    case $engine in
      duckdb) schema=main client="duckdb -list -noheader $PWD/../shop.duckdb" runs=main_delsert.runs ;;
      sqlite) schema=main client="sqlite3 $PWD/../shop.db" runs=delsert_runs ;;
      mysql)
        schema=on_$PGDATABASE client="$MARIADB -N on_$PGDATABASE" runs=on_${PGDATABASE}_delsert.runs
        $MARIADB -e "create database $schema" || exit 1
        ;;
    esac
    rm -rf ./*; cp -R ../pristine/. .
    "$1"
  done
}

fail() { echo "$engine: $*"; exit 1; }
compile() { delsert compile -q --dialect $engine --schema $schema "$@"; }
try() { { compile --stdout "$@" | $client; } >../said 2>&1; }
sql() { echo "$1;" | $client | tr '\t' '|' | sed 's/NULL//g'; }
record_runs() { echo "models: {+meta: {delsert: {record_runs: true${1:+, $1}}}}" >>dbt_project.yml; }
