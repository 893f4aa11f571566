
-- Gives a relation the saved traits that it does not have yet, or fails with the name of one that no longer fits.
-- They are `unsure` where the old relation had no full record, so that any of them may have been the project's.
create or replace procedure @runtime@.restore(relation text, saved jsonb, unsure boolean = false)
language plpgsql as $routine$
declare
  -- https://www.postgresql.org/docs/current/errcodes-appendix.html
  no_column constant text := '42703';
  no_object constant text := '42704';
  no_table constant text := '42P01';
  not_unique constant text := '23505';
  trait record;
  own_kind text;
  indexes text[] := '{}';
begin
  if coalesce(saved, '[]') in ('[]', 'null') then
    return;
  end if;
  select case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end into own_kind
  from pg_class where oid = relation::regclass;

  for trait in
    with present as materialized (select * from @runtime@.traits(relation::regclass))
    select s.*, by_dbt, namesake.kind is not null as name_is_taken,
           namesake.definition is distinct from s.definition as differs,
           case when s.kind in ('index', 'constraint', 'reference') then exists (
             select from present p where (p.kind, p.definition) = (s.kind, s.definition)
               and (by_dbt or p.name !~ '^delsert_index_')) end as has_twin
    from rows from (jsonb_to_recordset(saved) as (kind text, name text, definition text, creation text))
      with ordinality as s
    left join present namesake using (kind, name),
      -- dbt names the indexes of its config with 32 hex digits.
      lateral (select s.kind = 'index' and s.name ~ '^[0-9a-f]{32}$') as origin (by_dbt)
    order by ordinality
  loop
    -- A twin is the same index or constraint under another name.
    continue when trait.has_twin and (unsure or trait.by_dbt or trait.kind = 'reference'
                                      or trait.definition like '% PRIMARY KEY (%');
    if trait.name_is_taken then
      -- The project has made it again, unless PostgreSQL chose the same name for two different things.
      continue when unsure or not trait.differs or trait.kind not in ('index', 'constraint')
        or trait.name !~ '_(pkey|key|check|fkey|excl|idx)[0-9]*$';
      -- Without its name in the statement, the server chooses a free one.
      trait.creation := overlay(trait.creation placing '' from position(named in trait.creation) for length(named))
        from concat(case trait.kind when 'constraint' then ' constraint' end, ' ', quote_ident(trait.name)) as named;
    end if;
    -- CREATE INDEX CONCURRENTLY with no name makes another after each build, so copies must not pile up.
    if trait.kind = 'index' and trait.name ~ '_idx[0-9]*$' then
      continue when trait.definition = any (indexes);
      indexes := indexes || trait.definition;
    end if;

    if trait.kind in ('index', 'constraint') then
      trait.creation := @runtime@.adopt_index(
        relation, trait.kind, trait.name, trait.definition, trait.creation);
    end if;

    begin
      execute regexp_replace(trait.creation, '^comment on [{]kind[}]', 'comment on ' || own_kind);
    exception when others then
      -- What only describes a column or an object goes with it.
      continue when sqlstate in (no_column, no_object, no_table)
        and trait.kind ~ '^(grant|passed grant|comment|column .*)$';
      continue when sqlstate = no_column and trait.kind = 'security label';
      continue when trait.kind in ('not null', 'default')
        and trait.name <> all (@runtime@.column_names(relation::regclass));
      -- An index of dbt's may be from an earlier config, and a clustering goes with its index.
      if trait.by_dbt and sqlstate in (no_column, not_unique) or trait.kind = 'clustering' and sqlstate = no_object then
        raise warning 'the % % of % is not kept: %', trait.kind, trait.name, relation, sqlerrm;
        continue;
      end if;
      raise exception 'the % % of % cannot be kept: %', trait.kind, trait.name, relation, sqlerrm
        using hint = 'Drop it, or make it again in a post-hook.';
    end;
  end loop;
end $routine$;
