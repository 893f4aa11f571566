# What a test's read writes is kept, once, whether the test calls the function or its view does.
. "$CHECK_DIR/screens.bash"
sql "create table plain as select 1 as id; create table log (who text);
  create function logs(who text) returns boolean language sql as 'insert into public.log values (who) returning true';
  create view audited as select * from plain where logs('view')"
tested plain "$(on holds id "rule: \"> 0 and logs('test')\"")" "$(on not_null id)"
tested audited "$(on unique id)"

logged() { expect 'select who from log order by who' 'test view'; sql 'truncate log'; }
build
logged
delsert compile --stdout | psql -X -1 -f - >../said 2>&1 || fail "the transaction failed"
logged
delsert compile --quiet && make -C target/postgres >../said 2>&1 || fail "make failed"
logged

# A policy that refuses a row is an error, whatever the constraints are.
role=${PGDATABASE}_tenant
sql "create role $role; create table guarded (id int primary key); insert into guarded values (1);
  create function allows(id int) returns boolean language plpgsql as 'begin raise ''no tenant''; end';
  alter table guarded enable row level security; create policy own on guarded using (allows(id));
  grant select on guarded to $role"
tested guarded "$(on unique id)"
PGOPTIONS="-c role=$role" try -s source:raw.guarded && fail "the run succeeded"
says 'no tenant'
sql "drop owned by $role; drop role $role"
