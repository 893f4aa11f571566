# A load whose client is killed commits nothing. The retry loads once, even if the session starts without autocommit.
database=$PGDATABASE
$MARIADB -e "create database $database" || exit 1
ask() { $MARIADB -N "$database" -e "$1"; }
echo "shop: {target: dev, outputs: {dev: {type: mysql, schema: $database}}}" >profiles.yml
model ticks "{{ config(materialized='incremental', post_hook=\"do get_lock('$database', 60)\") }} select 1 as id"
delsert compile --stdout >../stream.sql || exit 1
$MARIADB "$database" <../stream.sql || fail 'the first build failed'

# The hook waits for this session's lock, after the rows are written.
mkfifo ../gate
$MARIADB -N --unbuffered <../gate >../held &
exec 3>../gate
echo "select get_lock('$database', 60);" >&3
eventually test -s ../held

sessions() {
  [ "$(ask "select count(*) from information_schema.processlist where db = database() and $1")" = "$2" ]
}
$MARIADB "$database" <../stream.sql 3>&- & client=$!
eventually sessions "state = 'User lock'" 1
kill -KILL $client; wait $client
exec 3>&-
eventually sessions 'id <> connection_id()' 0
[ "$(ask 'select count(*) from ticks')" = 1 ] || fail 'the killed load committed'

$MARIADB --init-command='set autocommit = 0' "$database" <../stream.sql || fail 'the retry failed'
[ "$(ask 'select count(*) from ticks')" = 2 ] || fail 'the retry did not load once'
