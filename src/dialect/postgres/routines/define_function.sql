
-- Runs the CREATE OR REPLACE of the function `target`. With other types of arguments that replaces nothing,
-- and a call that fits the old types would go on getting the old body.
create or replace procedure @runtime@.define_function(target text, definition text) language plpgsql as $routine$
declare
  earlier bigint := @runtime@.count_overloads(target);
begin
  execute definition;
  if earlier > 0 and @runtime@.count_overloads(target) > earlier then
    raise exception '% exists with other arguments, and calls could still reach that function', target
      using hint = 'Drop the old function, by hand or in a pre-hook.';
  end if;
end $routine$;
