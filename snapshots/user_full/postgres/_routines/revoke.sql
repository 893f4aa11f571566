-- delsert snapshot 1
-- node: "routine.delsert.revoke"

-- Takes back every privilege on a relation but its owner's, those from default privileges too.
create or replace procedure pg_temp.delsert_revoke(relation text) language plpgsql as $routine$
declare
  roles text;
begin
  select string_agg(distinct coalesce(nullif(grantee, 0)::regrole::text, 'public'), ', ') into roles
  from pg_class c, aclexplode(relacl) where c.oid = relation::regclass and grantee <> relowner and grantor = relowner;
  if roles is not null then execute format('revoke all on %s from %s', relation, roles); end if;
end $routine$;
