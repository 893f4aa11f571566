
-- Gives a relation the saved traits that it does not have yet, or fails with the name of one that no longer fits.
create or replace procedure pg_temp.delsert_restore(relation text, saved jsonb, remade text[] = '{}')
language plpgsql as $routine$
declare
  trait record; own_kind text; made text[] := '{}';
begin
  if coalesce(saved, '[]') = '[]' then return; end if;
  select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end into own_kind
  from pg_class where oid = relation::regclass;
  for trait in
    with present as materialized (select * from pg_temp.delsert_traits(relation::regclass))
    select * from rows from (jsonb_to_recordset(saved) as (early boolean, kind text, name text, definition text, creation text)) with ordinality as s
    where not exists (select from present p where p.kind = s.kind and (p.name = s.name or p.definition = s.definition))
    order by ordinality
  loop
    -- A hook outside the transaction makes its index anew after each build, so copies must not pile up.
    continue when trait.kind = 'index' and (trait.name = any (remade) or trait.definition = any (made));
    made := made || trait.definition;
    begin
      execute regexp_replace(trait.creation, '^comment on \{kind\}', 'comment on ' || own_kind);
    exception when others then
      continue when trait.early and sqlstate = '42703';  -- a grant or a comment on a column that is gone
      raise exception 'the % % of % cannot be kept: %', trait.kind, trait.name, relation, sqlerrm
        using hint = 'Drop it, or make it again in a post-hook.';
    end;
  end loop;
end $routine$;
