# While a rebuild waits for a slow reader, other readers get their turn. It ends once the slow one does.
database=$PGDATABASE
$MARIADB -e "create database $database" || exit 1
ask() { $MARIADB -N "$database" -e "$1"; }
echo "shop: {target: dev, outputs: {dev: {type: mysql, schema: $database}}}" >profiles.yml
model prices "{{ config(materialized='table') }} select {{ var('price') }} as price"
delsert compile --stdout --vars '{price: 1}' | $MARIADB "$database" || fail 'the first build failed'

mkfifo ../slow
$MARIADB -N --unbuffered "$database" <../slow >../held &
exec 3>../slow
echo 'begin; select price from prices;' >&3
eventually test -s ../held

delsert compile --stdout --vars '{price: 2}' >../stream.sql || exit 1
$MARIADB "$database" <../stream.sql 3>&- & rebuild=$!
waits() {
  [ -n "$(ask "select id from information_schema.processlist where db = database() and state like '%metadata lock'")" ]
}
eventually waits
[ "$(ask 'set lock_wait_timeout = 20; select price from prices')" = 1 ] || fail 'a reader queued behind the swap'

exec 3>&-
if ! wait $rebuild; then
  # MySQL cannot try again by itself.
  [[ "$(ask 'select version()')" != *MariaDB* ]] || fail 'the rebuild gave up'
  $MARIADB "$database" <../stream.sql || fail 'the second rebuild failed'
fi
[ "$(ask 'select price from prices')" = 2 ] || fail 'the rebuild changed nothing'
