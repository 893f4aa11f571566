# A seed's table stays while it is as its file left it, and is loaded again after any change to either.
printf 'id,name,at\n1,a,2024-01-01 10:00\n2,b,2024-01-02 10:00\n' >seeds/s.csv
config() { echo "seeds: [{name: s, config: {$1}}]" >seeds/schema.yml; }
config 'column_types: {at: timestamptz}'
number() { sql "select 's'::regclass::oid"; }
stays() { before=$(number); build "$@"; [ "$(number)" = "$before" ] || fail "loaded again: $case"; says 's \.\.\. 2 rows'; }
loads() { before=$(number); build "$@"; [ "$(number)" != "$before" ] || fail "left alone: $case"; }
build

close_gate
psql -Xqc 'select gate() from s' >/dev/null & at_gate
case='a reader' PGOPTIONS='-c lock_timeout=3s' stays
open_gate; wait
case='vacuum'; sql 'vacuum freeze analyze s'; stays

for case in "update s set name = 'x' where id = 2" "update s set name = 'x'" 'delete from s where id = 2' 'truncate s' \
  'insert into s values (3)' "delete from s where id = 2; insert into s values (2, 'x')" 'alter table s add more int' \
  'alter table s drop at, add at timestamptz' 'alter table s rename name to other' 'alter table s alter name type varchar' \
  'alter table s alter name type text collate "C"' "alter table s alter name type text using 'x'" \
  'create index down on s (id desc); cluster s using down; drop index down'; do
  sql "$case"; loads
  expect "select id, name, at::date, pg_typeof(name) from s" '1|a|2024-01-01|text 2|b|2024-01-02|text'
done
case='after a load'; stays

case='a full refresh'; loads --full-refresh; stays
case='the file'; sed -i s/,b,/,c,/ seeds/s.csv; loads; expect 'select name from s' 'a c'
case='the zone'; PGTZ=Asia/Tokyo loads; loads
case='a type'; config 'column_types: {at: timestamp}'; loads; stays

case="others' index and trigger"
sql "create index theirs on s (id); create function refuse() returns trigger language plpgsql as 'begin raise ''fired''; end';
  create trigger refuse before insert or update or delete on s execute function refuse()"
stays; loads --full-refresh; stays
sql 'drop trigger refuse on s'

case='a materialized view that has another input'
sql 'create table other (n int); insert into other values (1);
  create materialized view theirs_too as select count(*) from s, other; insert into other values (2)'
loads; expect 'table theirs_too' 4
sql 'drop materialized view theirs_too'; stays

case='grants'
config "column_types: {at: timestamp}, grants: {select: [public]}"; stays
expect "select has_table_privilege('public', 's', 'select')" t
config 'column_types: {at: timestamp}'; stays
expect "select has_table_privilege('public', 's', 'select')" f

case='a hook that changes rows'
config "column_types: {at: timestamp}, post_hook: 'update {{ this }} set id = id + 10'"; loads; loads
expect 'select id from s' '11 12'
config 'column_types: {at: timestamp}'; loads
expect 'select id from s' '1 2'

case='an index of the project'
config "column_types: {at: timestamp}, indexes: [{columns: [name]}]"; loads
config 'column_types: {at: timestamp}'; loads
expect "select indexname from pg_indexes where tablename = 's'" theirs

case='an enum'
sql "create type letter as enum ('a', 'c')"; config 'column_types: {name: letter}'; loads
sql "alter type letter rename value 'a' to 'b'; alter type letter add value 'a'"; loads
expect 'select name from s' 'a c'

case='the clock'
config 'column_types: {at: timestamp}'; echo '3,d,now' >>seeds/s.csv; loads; loads
