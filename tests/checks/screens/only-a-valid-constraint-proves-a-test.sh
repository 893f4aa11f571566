# needs_postgres: {icu: true}
. "$CHECK_DIR/screens.bash"
sql "create table keyed (id int primary key, code varchar(9) unique, n int); insert into keyed values (1, 'a'), (2, null)"
tested keyed "$(on not_null id)" "$(on unique id)" "$(on unique code)" "$(on distinct_rows 'n, id')"

scans() { all_gone; sql "select seq_scan + idx_scan from pg_stat_user_tables where relname = 'keyed'"; }
before=$(scans)
build
says '4 succeeded'
[ "$(scans)" = "$before" ] || fail "the table was read"

# A role that may not read the table learns nothing from its constraints.
role=${PGDATABASE}_stranger
sql "create role $role"
PGOPTIONS="-c role=$role" try --keep-going && fail "the run succeeded"
says '0 succeeded, 4 failed' 'permission denied'
sql "drop role $role"

# Each of these tables fails its test.
sql "create collation any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
  create extension citext; create type pair as (a int, b int); create domain couple as pair;
  create table partial (x int); create unique index on partial (x) where x > 1; insert into partial values (1), (1);
  create table wider (x int, y int, unique (x, y)); insert into wider values (1, 1), (1, 2);
  create table nulls (x int, y int, unique (x, y)); insert into nulls values (1, null), (1, null);
  create table computed (x int, y int); create unique index on computed (x, (y + 1)); insert into computed table wider;
  create table collated (x text collate any_case); create unique index on collated (x collate \"C\");
  create table classed (x citext); create unique index on classed (x text_ops);
  insert into collated values ('a'), ('A'); insert into classed values ('a'), ('A');
  create table invalid as table partial;
  create table parent (x int unique, y int not null); create table child () inherits (parent);
  insert into parent values (1, 1); insert into child values (1, 1);
  create table composite (x couple not null); insert into composite values (row(null, null)::pair);
  create extension file_fdw; create server files foreign data wrapper file_fdw;
  create foreign table outside (x int not null) server files options (program 'echo', format 'csv')"
psql -Xqc 'create unique index concurrently on invalid (x)' 2>/dev/null
for table in partial wider computed collated classed invalid parent; do tested $table "$(on unique x)"; done
tested nulls "$(on distinct_rows 'x, y')"
tested composite "$(on not_null x)"
failing=9

# From version 17 the planner itself believes a foreign table's NOT NULL.
if holds "select current_setting('server_version_num')::int < 170000"; then
  tested outside "$(on not_null x)"
  failing=10
elif holds "select current_setting('server_version_num')::int >= 180000"; then
  sql 'create table unchecked as select null::int as x; alter table unchecked add not null x not valid'
  tested unchecked "$(on not_null x)"
  failing=10
fi
ends_as_alone
ended fail $failing

# Inside the caller's transaction, a deferred constraint has not been checked yet.
sql 'create table deferred (x int unique deferrable initially deferred)'
tested deferred "$(on unique x)"
{ echo 'begin; insert into deferred values (1), (1);'; delsert compile --stdout -s source:raw.deferred; } |
  psql -X >../said 2>&1 && fail "the run succeeded"
says 'failures = 1'
