# A runner calls only routines whose owner it has reason to trust, and no other role can write beside them.
model totals "{{ config(materialized='table') }} select 1 as id"
dev=dev_$PGDATABASE loader=loader_$PGDATABASE
sql "create role $dev login; create role $loader login; grant create on database $PGDATABASE to $dev;
  grant all on schema public to $dev, $loader;
  alter default privileges for role $dev grant all on schemas to public, $loader;
  alter default privileges for role $dev revoke execute on functions from public"
delsert compile || exit 1
psql -X -v ON_ERROR_STOP=1 -U "$dev" -f target/postgres/runtime.sql || fail 'the installation failed'
expect "select has_schema_privilege('$loader', 'public_delsert', 'create')" f

refused_by() { # RUNNER
  PGUSER=$1 try && fail "$1 trusted the routines of $dev"
  says "belongs to $dev" standalone
  delsert compile && psql -X -U "$1" -f target/postgres/models/totals.sql >../said 2>&1
  says 'not trusted'
  expect "select to_regclass('totals') is null" t
}
refused_by "$loader"

# A superuser counts as a member of every role, which is no reason to trust one.
refused_by postgres

# A member of the database's owner is not that owner.
sql "create role owner_$PGDATABASE role $dev; alter database $PGDATABASE owner to owner_$PGDATABASE"
refused_by "$loader"

# The profile's role counts only for a runner that may take it.
sed -i.bak "s/schema: public/schema: public, role: $dev/" profiles.yml
refused_by "$loader"
build
sql 'drop table totals'
mv profiles.yml.bak profiles.yml

# A member that has none of the owner's rights. From version 16 on, whoever has created the owner is one.
sql "alter role $loader noinherit; grant $dev to $loader"
refused_by "$loader"

sql "revoke $dev from $loader; alter role $loader inherit; grant $dev to $loader"
PGUSER=$loader build
sql "revoke $dev from $loader; alter schema public owner to $dev"
PGUSER=$loader build
sql "alter schema public owner to postgres; alter database $PGDATABASE owner to $dev"
PGUSER=$loader build
sql "alter database $PGDATABASE owner to postgres; alter role $dev superuser"
PGUSER=$loader build

sql 'grant create on schema public_delsert to public'
try && fail 'a schema that is open to all was trusted'
says 'every role may write'
