# A load and a rebuild find a foreign key whether or not the role may ask InnoDB, and whatever the table's name.
database=$PGDATABASE
role=plain_$$
echo "shop: {target: dev, outputs: {dev: {type: mysql, schema: $database}}}" >profiles.yml
$MARIADB -e "create database if not exists $database; create user $role@localhost;
  grant all on $database.* to $role@localhost" || exit 1
trap '$MARIADB -e "drop user $role@localhost"' EXIT

for name in Parent with-dash; do
  model loaded "{{ config(materialized='incremental', unique_key='id', alias='$name') }} select 1 as id"
  delsert compile --stdout >../load.sql && delsert compile --stdout --full-refresh >../rebuild.sql || exit 1
  $MARIADB "$database" -e "create table \`$name\` (id int primary key)" || exit 1
  $MARIADB --user="$role" <../load.sql >../said 2>&1 || fail "$name: $(tail -n 3 ../said)"
  $MARIADB "$database" -e "create table child (id int, foreign key (id) references \`$name\` (id) on delete cascade);
    insert into child values (1)" || exit 1

  for client in "$MARIADB" "$MARIADB --user=$role"; do
    $client <../load.sql >../said 2>&1 && fail "$name was loaded"
    says 'would cascade'
    $client <../rebuild.sql >../said 2>&1 && fail "$name was rebuilt"
    says 'the foreign key of child'
  done
  [ "$($MARIADB "$database" -Ne 'select count(*) from child; drop table child')" = 1 ] || fail 'the child lost its row'
done
