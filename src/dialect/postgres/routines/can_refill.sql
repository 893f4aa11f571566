
-- Whether `old` can be given the rows of `fresh` in place: by a refresh, or by a DELETE that reaches no other table
-- and misses no row.
create or replace function @runtime@.can_refill(old oid, fresh oid)
returns boolean language plpgsql as $routine$
begin
  if (select bool_and(relkind = 'm') from pg_class where oid in (old, fresh)) then
    return pg_get_viewdef(old) = pg_get_viewdef(fresh);
  end if;
  return @runtime@.column_shape(old) is not distinct from @runtime@.column_shape(fresh)
    and (select bool_and(relkind = 'p' or relkind = 'r' and not relhassubclass) from pg_class where oid in (old, fresh))
    and not exists (select from pg_partition_tree(old) join pg_trigger on tgrelid = relid
                    where level > 0 and tgparentid = 0 and not tgisinternal)
    and not row_security_active(old)
    and not exists (select from pg_constraint where confrelid = old and conrelid <> old);
end $routine$;
