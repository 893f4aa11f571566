# source freshness gives each table its status on every engine, in any time zone, and fails only at the end.
cat >models/sources.yml <<'YAML'
sources:
  - name: app
    schema: "{{ target.schema }}"
    config:
      loaded_at_field: naive
      freshness: {warn_after: {count: 1, period: hour}, error_after: {count: 1, period: day}}
    tables:
      - {name: a_stale, identifier: events, freshness: {filter: "id = {{ var('old', 1) }} -- the oldest"}}
      - {name: dated, identifier: events, loaded_at_field: day}
      - {name: empty, identifier: events, freshness: {filter: id = 0}}
      - {name: fresh, identifier: events, tags: [fine]}
      - {name: fresh_zoned, identifier: events, tags: [fine], config: {loaded_at_field: zoned}}
      - {name: late, identifier: events, tags: [fine], loaded_at_query: "select naive from {{ this }} where id = 2;"}
      - {name: lenient, identifier: events, tags: [fine], freshness: {filter: id = 0, error_after: null}}
      - {name: no_count, identifier: events, freshness: {filter: id = 1, error_after: {period: day}}}
      - {name: no_field, identifier: events, loaded_at_field: null}
      - {name: unchecked, freshness: null}
      - {name: absent, tags: [absent]}
YAML

ago() { date -u -d "$1 ago" '+%F %T'; }
rows() { # The zone that follows a zoned time.
  echo "insert into events values (1, '$(ago '2 days')', null, '2020-01-01'), (2, '$(ago '3 hours')', null, null),
    (3, '$(ago '10 minutes')', '$(ago '10 minutes')$1', null);"
}
check() { { delsert source freshness "${flags[@]}" "$@" | "${client[@]}"; } >../said 2>&1; }

verify() {
  check --exclude tag:absent && fail "${client[0]}: a stale source passed"
  says 'error app.a_stale: 2.0 days old' 'error app.dated: [0-9.]+ days old' 'error app.empty: no row' \
    'pass  app.fresh: 1[0-9]\.[0-9] minutes old' 'pass  app.fresh_zoned: 1[0-9]\.[0-9] minutes old' \
    'warn  app.late: 3\.[01] hours old' 'warn  app.lenient: no row' 'error app.no_field: needs loaded_at_field' \
    'error app.no_count: 2.0 days old' 'past its error_after'
  lacks unchecked

  check -s tag:fine || fail "${client[0]}: a warning failed the check: $(cat ../said)"
  lacks a_stale

  check -s source:app.absent source:app.fresh && fail "${client[0]}: a missing table passed"
  says 'error app.absent: could not be read' 'pass  app.fresh'
}

export TZ=Asia/Tokyo PGTZ=Asia/Tokyo
sql "create table events (id int, naive timestamp, zoned timestamptz, day date); $(rows +00)"
flags=()
client=(env PGOPTIONS=--default_transaction_read_only=on psql -X)
verify

duckdb ../shop.duckdb "create table events (id int, naive timestamp, zoned timestamptz, day date); $(rows +00)"
flags=(--dialect duckdb --schema main)
client=(duckdb -readonly ../shop.duckdb)
echo 'shop: {target: dev, outputs: {dev: {type: duckdb, path: ../shop.duckdb}}}' >profiles.yml
verify

sqlite3 ../shop.db "create table events (id, naive, zoned, day); $(rows +00:00)"
flags=(--dialect sqlite --schema main)
client=(sqlite3 -readonly ../shop.db)
verify

$MARIADB -e "create database $PGDATABASE; use $PGDATABASE; set time_zone = '+00:00';
  create table events (id int, naive datetime, zoned timestamp null, day date); $(rows '')" || exit 1
echo "shop: {target: dev, outputs: {dev: {type: mysql, schema: $PGDATABASE}}}" >profiles.yml
flags=()
client=($MARIADB --init-command="set time_zone = '+09:00'")
check --exclude tag:absent && fail 'mysql: a stale source passed'
check -s tag:fine || fail "mysql: a warning failed the check: $(cat ../said)"
# With --force the client exits with 0, whatever fails.
client=(bash -c '"$@" --force 2>&1 | awk "{ print } /^ERROR/ { failed = 1 } END { exit failed }"' mysql "${client[@]}")
verify
$MARIADB -e "drop database $PGDATABASE"

delsert source freshness --dialect trino --schema main >../said 2>&1 && fail 'Trino was not refused'
says 'source freshness. on trino'

flags=(--dialect postgres --schema public)
client=(psql -X)
sed -i 's/period: hour/period: week/' models/sources.yml
check && fail 'a bad period passed'
says 'sources.yml' 'minute, hour or day'
