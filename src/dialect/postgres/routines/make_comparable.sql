
-- Gives the columns that a unit test compares these very names, and types that have an equality.
create or replace procedure @runtime@.make_comparable(names text[]) language plpgsql as $routine$
declare
  compared record;
begin
  for compared in
    select work, given, c.name, case
      when c.data_type = 'json'::regtype then 'jsonb'
      when c.data_type = 'json[]'::regtype then 'jsonb[]'
      when c.data_type = 'xml'::regtype or typcategory = 'G' then 'text' end as new_type
    from unnest(array['pg_temp.delsert_actual', 'pg_temp.delsert_expected']::regclass[]) as work,
      unnest(names) as given, @runtime@.fixture_column(work, given) as c, pg_type t where t.oid = c.data_type
  loop
    if compared.new_type is not null then
      execute format('alter table %s alter %I type %s using %2$I::%3$s',
                     compared.work, compared.name, compared.new_type);
    end if;
    if compared.name <> compared.given then
      execute format('alter table %s rename %I to %I', compared.work, compared.name, compared.given);
    end if;
  end loop;
end $routine$;
