
-- Comments on a column, if the relation has it.
create or replace procedure pg_temp.delsert_comment(target text, name text, description text) language plpgsql as $routine$
begin
  if exists (select from pg_attribute where attrelid = target::regclass and attname = name) then
    execute format('comment on column %s.%I is %L', target, name, description);
  end if;
end $routine$;
