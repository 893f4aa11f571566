-- delsert snapshot 1
-- node: "routine.delsert.swap"

-- Puts `fresh` in place of `target`, keeping its owner, its grants and the views on it. Nothing is dropped with CASCADE.
-- A view in `rebuilt_next` that no longer fits reads the old relation, parked as delsert_old_<oid>, until its own script.
-- Returns what waits for the post-hooks: the old indexes, constraints, triggers and policies, and the materialized views' rows.
create or replace function pg_temp.delsert_swap(target text, fresh text, rebuilt_next text[]) returns jsonb
language plpgsql as $routine$
declare
  old constant oid := to_regclass(target);
  views jsonb; traits jsonb; saved jsonb; refreshes jsonb := '[]'; parked oid[] := array[old]; pins text; step text; v record;
begin
  if old is not null then
    views := pg_temp.delsert_lock_views(old, null);
    -- What is tied to the old relation itself, and cannot be moved to another.
    select string_agg(distinct pin, ', ') into pins from pg_class c, lateral (
      select pg_describe_object(d.classid, d.objid, 0) from pg_depend d
      where d.refclassid in ('pg_class'::regclass, 'pg_type'::regclass) and d.refobjid in (old, reltype) and d.objid <> old
        and (d.classid = 'pg_publication_rel'::regclass
          or d.deptype = 'n' and d.classid <> 'pg_constraint'::regclass
             and not exists (select from pg_depend own where (own.classid, own.objid, own.refobjid) = (d.classid, d.objid, old) and own.deptype in ('a', 'i'))
             and not exists (select from pg_rewrite w join pg_class r on r.oid = w.ev_class
                             where (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid) and rulename = '_RETURN' and pg_has_role(r.relowner, 'usage')))
      union all select 'its parent ' || inhparent::regclass from pg_inherits where inhrelid = old
      union all select 'its partitions' where relkind = 'p'
      union all select 'what is there, which is no table or view' where relkind not in ('r', 'p', 'v', 'm')
    ) as pinned (pin) where c.oid = old;

    if pins is not null then
      -- With the same columns the rows can be replaced instead, unless a DELETE would reach other tables or miss rows.
      if (select count(distinct shape) = 1 from (
            select string_agg(concat_ws(' ', quote_ident(attname), atttypid, atttypmod, attcollation), ',' order by attnum) as shape
            from pg_attribute where attrelid in (old, fresh::regclass) and attnum > 0 and not attisdropped group by attrelid) shapes)
         and (select bool_and(relkind = 'p' or relkind = 'r' and not relhassubclass) from pg_class where oid in (old, fresh::regclass))
         and not exists (select from pg_partition_tree(old) join pg_trigger on tgrelid = relid where level > 0 and tgparentid = 0 and not tgisinternal)
         and not row_security_active(old) and not exists (select from pg_constraint where confrelid = old and conrelid <> old)
      then
        traits := pg_temp.delsert_refill(target, fresh);
      elsif (select count(*) = 2 and count(distinct pg_get_viewdef(oid)) = 1 from pg_class where oid in (old, fresh::regclass) and relkind = 'm') then
        execute format('drop materialized view %s; refresh materialized view %s', fresh, target);
      else
        raise exception 'rebuilding % would break %', target, pins using hint = 'Drop that first, or keep the columns as they are.';
      end if;
      return coalesce(traits, '[]') || coalesce((
        select jsonb_agg(refresh -> 0 order by depth) from jsonb_to_recordset(views) as v (refresh jsonb, depth int) where refresh <> '[]'), '[]');
    end if;

    select jsonb_agg(t) into traits from pg_temp.delsert_traits(old) t where not (kind = 'index' and name like 'delsert\_index\_%');
    for step in select removal from jsonb_to_recordset(traits) as t (kind text, removal text) where kind in ('reference', 'statistics')
    loop execute step; end loop;
    for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                from (select old union all select indexrelid from pg_index where indrelid = old) as own (id)
    loop execute step; end loop;
  end if;

  -- A renamed backup of the table may still hold an index's name.
  for step in select format('alter index %s rename to %I', indexrelid::regclass, left(relname, -4) || case when exists (
                       select from pg_class o where (o.relnamespace, o.relname) = (c.relnamespace, left(c.relname, -4))) then '_' || c.oid else '' end)
              from pg_index join pg_class c on c.oid = indexrelid where indrelid = fresh::regclass and relname like 'delsert\_index\_%\_new'
  loop execute step; end loop;
  execute format('alter table %s rename to %I', fresh, (parse_ident(target))[2]);
  if old is null then return null; end if;
  call pg_temp.delsert_revoke(target);
  call pg_temp.delsert_restore(target, jsonb_path_query_array(traits, '$[*] ? (@.early == true)'));

  for v in select *, id in (select to_regclass(unnest(rebuilt_next))) as waits
           from jsonb_to_recordset(views) as v (id oid, name text, kind text, definition text, refresh jsonb, depth int) order by depth
  loop
    continue when v.waits and v.kind <> 'view' or not exists (
      select from pg_rewrite w join pg_depend d on (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
      where w.ev_class = v.id and d.refobjid = any (parked));
    begin
      begin
        if v.kind = 'view' then execute 'create or replace ' || v.definition; continue; end if;
      exception when invalid_table_definition then  -- its columns have other types now
        continue when v.waits;
      end;
      select jsonb_agg(t) into saved from pg_temp.delsert_traits(v.id) t;
      for step in select format('alter table %s rename to delsert_old_%s', id::regclass, id)
                  from (select v.id union all select indexrelid from pg_index where indrelid = v.id) as own (id)
      loop execute step; end loop;
      execute 'create ' || v.definition;
      call pg_temp.delsert_revoke(v.name);
      call pg_temp.delsert_restore(v.name, saved);
      parked := parked || v.id;
      refreshes := refreshes || v.refresh;
    exception when syntax_error_or_access_rule_violation then
      continue when v.waits;
      raise exception 'rebuilding % would break %: %', target, v.name, sqlerrm
        using hint = 'Change or drop that view first. If it is a model, select it too, or run it first.';
    end;
  end loop;
  call pg_temp.delsert_sweep(parked);
  return coalesce(jsonb_path_query_array(traits, '$[*] ? (@.early == false)'), '[]') || refreshes;
end $routine$;
