
-- Fails if a view that has just been redefined in place now gives a column another collation. From version 15 on,
-- CREATE OR REPLACE VIEW fails so itself. Before that, the column would silently keep its old collation.
create or replace procedure @runtime@.check_collations(target text) language plpgsql as $routine$
declare
  trial text;
begin
  if current_setting('server_version_num')::int >= 150000 then
    return;
  end if;

  trial := @runtime@.side_relation(target);
  execute format('create view %s as %s', trial, pg_get_viewdef(target::regclass));
  if @runtime@.column_shape(trial::regclass) <> @runtime@.column_shape(target::regclass) then
    raise invalid_table_definition using message = format('a column of %s has another collation', target);
  end if;
  execute format('drop view %s', trial);
end $routine$;
