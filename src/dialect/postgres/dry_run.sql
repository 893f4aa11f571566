-- A dry run is one transaction, which no command below commits. Nor can anyone else, as `psql -1` would: a commit has
-- to read this cursor, and that fails. With AUTOCOMMIT off, no statement could commit by itself afterwards.
\if true
:delsert_begin
savepoint delsert_dry_run;
declare delsert_dry_run cursor with hold for select ('a dry run cannot commit' || left(random()::text, 0))::int;
\set AUTOCOMMIT off
select false as alone, '' as begin, settle || E'\\;' as settle, settle || ';' as commit, '' as end,
       case when :'delsert_alone' then 'rollback;'
            else 'rollback to delsert_dry_run; release delsert_dry_run;' end as undo_all,
       '. This was a dry run, and nothing was kept' as ending
from (values ($settle$do $$
  -- Where a run would commit, check what is deferred. SET CONSTRAINTS ALL would also change those made later.
  declare
    deferred record;
  begin
    for deferred in
      select distinct format('%s.%I', connamespace::regnamespace, conname) as name, condeferred from pg_constraint
      where condeferrable and has_schema_privilege(connamespace, 'usage') and not pg_is_other_temp_schema(connamespace)
      order by condeferred
    loop
      execute format('set constraints %s immediate', deferred.name);
      continue when not deferred.condeferred;
      begin
        execute format('set constraints %s deferred', deferred.name);
      exception when wrong_object_type then  -- another of that name cannot be deferred
      end;
    end loop;
  end $$ $settle$)) as command (settle)
\gset delsert_
