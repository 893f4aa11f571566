
-- Leaves the view alone if it is right, and redefines it in place where its columns allow. Otherwise it is made anew
-- and swapped in. Returns the traits that wait for carry_over().
-- `hooks_alter` says that a post-hook may need the exclusive lock. Its own wait would make readers queue.
-- https://www.postgresql.org/docs/current/sql-createview.html
create or replace function @runtime@.replace_view(
  target text, query text, rebuilt_next text[] = '{}', hooks_alter boolean = false)
returns jsonb language plpgsql as $routine$
declare
  stored pg_class;
  fresh text;
begin
  select * into stored from pg_class where oid = to_regclass(target);
  if stored.relkind = 'v' and not hooks_alter and @runtime@.may_stay(stored.oid) then
    if @runtime@.has_view(target, query) then
      return @runtime@.keep_in_place(target);
    end if;
  end if;

  if stored.relkind is null or stored.relkind = 'v' then
    begin
      -- CREATE OR REPLACE would reset options such as security_invoker.
      call @runtime@.run_locking(format('create or replace view %s %s as (%s)', target,
                                        'with (' || array_to_string(stored.reloptions, ', ') || ')', query));
      call @runtime@.check_collations(target);
      return @runtime@.keep_in_place(target);
    exception when invalid_table_definition then  -- it has other columns
    end;
  end if;

  fresh := @runtime@.side_relation(target);
  execute format('create view %s as (%s)', fresh, query);
  return @runtime@.swap(target, fresh, rebuilt_next);
end $routine$;
