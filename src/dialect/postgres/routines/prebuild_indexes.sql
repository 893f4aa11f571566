
-- Builds on `fresh` the indexes that others gave `old`, with those behind their primary key and unique constraints.
-- Each is named for the statement that it saves, so adopt_index() takes none whose original has changed since.
-- https://www.postgresql.org/docs/current/sql-altertable.html#SQL-ALTERTABLE-DESC-ADD-TABLE-CONSTRAINT-USING-INDEX
create or replace procedure @runtime@.prebuild_indexes(old oid, fresh oid) language plpgsql as $routine$
declare
  has_same_owner constant boolean := (select count(distinct relowner) = 1 from pg_class where oid in (old, fresh));
  statement text;
begin
  if not exists (select from pg_index where indrelid = old)
     or not exists (select from pg_class where oid = fresh and relkind in ('r', 'm')) then
    return;
  end if;
  if @runtime@.pinned_by(old, fresh) is not null then
    return;
  end if;

  for statement in
    select format('CREATE %sINDEX delsert_early_%s ON %s %s', uniqueness, md5(trait.creation), fresh::regclass,
                  substr(pg_get_indexdef(i.oid), length(head) + 1))
    from @runtime@.traits(old) as trait
    join pg_class i on i.relname = trait.name
    join pg_index on (indexrelid, indrelid) = (i.oid, old)
    join pg_class t on t.oid = old
    join pg_namespace n on n.oid = t.relnamespace,
      concat(case when indisunique then 'UNIQUE ' end) as uniqueness,
      format('CREATE %sINDEX %I ON %I.%I ', uniqueness, i.relname, nspname, t.relname) as head
    where trait.kind in ('index', 'constraint') and not trait.made and starts_with(pg_get_indexdef(i.oid), head)
      and indimmediate and not indisexclusion and i.reltablespace = 0
      and (trait.kind = 'index' or exists (
             select from pg_constraint where (conrelid, conname, conindid) = (old, i.relname, i.oid)))
      -- An index's functions run as the table's owner, and `fresh` has yet to be handed over.
      and (has_same_owner or indexprs is null and indpred is null)
  loop
    begin
      execute statement;
    exception when others then  -- restore() tries again, and decides what a failure means
    end;
  end loop;
exception when internal_error or undefined_table or undefined_object then
  -- `old` is not locked yet, and someone dropped a part of it while its traits were read. restore() builds them all.
end $routine$;
