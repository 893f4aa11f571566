# A load alters its batch only for a type that holds other values, and clears what a failed run has left.
database=$PGDATABASE
echo "shop: {target: dev, outputs: {dev: {type: mysql, schema: $database}}}" >profiles.yml
ask() { $MARIADB -N "$database" -e "$1" || fail "failed: $1"; }
gives() { got=$(ask "$1" | xargs); [ "$got" = "$2" ] || fail "$1: expected $2, got $got"; }
run() {
  { delsert compile --stdout "$@"; echo "show session status like 'Com_alter_table';"; } |
    $MARIADB -N "$database" >../said 2>&1
}
$MARIADB -e "create database $database" || exit 1

ask 'create table raw (id int, n int); insert into raw values (1, -300);
  create table loaded (id int(3), n int(1)); insert into loaded values (1, 0), (2, 0)'
model loaded "{{ config(materialized='incremental', unique_key='id') }} select * from raw"
run || fail "the load failed: $(tail -n 3 ../said)"
grep -qx 'Com_alter_table.0' ../said || fail "a display width cost an ALTER: $(tail -n 1 ../said)"
gives 'select * from loaded order by id' '1 -300 2 0'

ask 'update loaded set n = 0'
for type in 'int(1) unsigned' 'tinyint(1)'; do
  ask "alter table loaded modify n $type"
  run && fail "-300 went into $type"
  gives 'select * from loaded order by id' '1 0 2 0'
done
ask "alter table loaded modify n int; alter table raw modify n decimal(5, 1); update raw set n = 1.5"
run && fail '1.5 went into an integer'

# A killed run leaves its batch, with whatever columns the model had then.
batch=$(delsert compile --stdout | grep -om 1 'delsert_batch_[0-9a-f]*')
ask "create table $batch as select 9 as id, 9 as stale; update raw set n = 7"
run || fail "a leftover stopped the load: $(tail -n 3 ../said)"
gives 'select * from loaded order by id' '1 7 2 0'
gives "show tables like 'delsert%'" ''
