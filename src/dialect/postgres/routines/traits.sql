
-- A relation's traits: all that it has besides its rows, such as its owner, grants, indexes and comments. Each comes
-- with the statement that gives it to another relation of the same name, and the one that takes it off.
-- `made` tells the project's from everyone else's. The `early` ones must be in place before the post-hooks run.
-- `by_run` marks what an on-run hook gave.
-- is_bare() has to know of every kind.
-- Under these settings a name, a time or a float in a definition means the same to whichever session reads it.
-- A script may ask many times, and planning the queries costs more than running them.
create or replace function @runtime@.traits(relation oid)
returns table (kind text, name text, key text, definition text, creation text, removal text,
               early boolean, made boolean, by_run boolean)
language plpgsql set search_path = pg_catalog set datestyle = iso set intervalstyle = postgres
set extra_float_digits = 3 set plan_cache_mode = force_generic_plan set jit = off as $routine$
#variable_conflict use_column
declare
  recorded constant jsonb := coalesce(@runtime@.read_record(relation), '{}');
  c pg_class;
  t text;
begin
  select * into c from pg_class where oid = relation;
  if not found then
    return;
  end if;
  t := format('%s.%I', c.relnamespace::regnamespace, c.relname);

  return query
    select kind, name, key, definition, creation, removal, kind in ('owner', 'grant', 'record'),
           recorded @> jsonb_build_object(key, true) or kind = 'record'
             or kind = 'index' and name ~ '^delsert_(key|index)_'
             or kind = 'constraint' and creation like '%''delsert: contract''',
           recorded ->> key ~ '^(on-run|until)'
    from (select * from @runtime@.access_traits(c, t, recorded)
          union all select * from @runtime@.column_traits(c, t)
          union all select * from @runtime@.storage_traits(c, t)
          union all select * from @runtime@.object_traits(c, t)
          union all select * from @runtime@.comment_traits(c, t)) as traits,
      lateral (select kind || ' ' || coalesce(id, name)) as keyed (key);
end $routine$;
