
-- Points views at a copy of a table, with its grants and policies, which they read until this run rebuilds them.
create or replace procedure @runtime@.park_copy(target text, definitions text[])
language plpgsql as $routine$
declare
  own constant regclass := target::regclass;
  traits constant jsonb := (select jsonb_agg(t) from @runtime@.traits(own) t
                            where kind in ('owner', 'grant', 'policy', 'row security'));
  step text;
begin
  execute format('alter table %s rename to delsert_aside', target);
  execute format('create table %s as table %s', target, own);
  call @runtime@.revoke_all(target);
  call @runtime@.restore(target, traits);
  foreach step in array definitions loop
    execute 'create or replace ' || step;
  end loop;
  call @runtime@.park(target::regclass, target);
  execute format('alter table %s rename to %I', own, (parse_ident(target))[2]);
end $routine$;
