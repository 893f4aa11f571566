# A run passes a reader of a view that is already right, and still replaces one that only looks so.
database=$PGDATABASE
echo "shop: {target: dev, outputs: {dev: {type: mysql, schema: $database}}}" >profiles.yml
ask() { $MARIADB --default-character-set=utf8mb4 -N "$database" -e "$1" || fail "failed: $1"; }
gives() { got=$(ask "$1" | xargs); [ "$got" = "$2" ] || fail "$1: expected $2, got $got"; }
run() { delsert compile --stdout "$@" | timeout 60 $MARIADB "$database" >../said 2>&1 || fail "the run failed: $(tail -n 3 ../said)"; }
$MARIADB -e "create database $database" || exit 1

ask 'create table raw as select 1 as id'
model star 'select * from raw'
model by_hand 'select id from raw'
model renamed 'select id from raw'
model a_string "select hex('{{ var('face', '😀') }}') as face"
run

# The reader's transaction lasts as long as its input.
exec 7> >($MARIADB "$database" >/dev/null)
echo "begin; select * from star; do get_lock('$database', 0);" >&7
is_reading() { [ "$(ask "select is_free_lock('$database')")" = 0 ]; }
eventually is_reading
run -s star
exec 7>&-

ask 'alter table raw add more int default 5; create or replace view by_hand as select id + 1 as id from raw;
  create or replace view renamed (other) as select id from raw'
run --vars '{face: 😁}'
gives 'select more from star' 5
gives 'select by_hand.id, renamed.id from by_hand, renamed' '1 1'
gives 'select face from a_string' F09F9881
gives "show tables like 'delsert%'" ''
