
-- For a dbt snapshot: the condition under which the source row s is a new version of the stored row t.
-- It compares the columns in `checked`, or else all but those in `spared`. A new column makes every row a new version.
create or replace function @runtime@.change_condition(target text, checked text[], spared text[])
returns text language plpgsql as $routine$
begin
  return (
    select string_agg(case when b.name is null or t.attname is not null
                           then format('t.%I is distinct from s.%1$I', name)
                           else 'true' end, ' or ')
    from (select attname::text as name from pg_attribute
          where attrelid = 'pg_temp.delsert_batch'::regclass and attnum > 0 and attname <> all (spared)
            and (checked = '{}' or attname = any (checked))) b
    full join unnest(checked) name using (name)
    left join pg_attribute t on t.attrelid = target::regclass and t.attname = name);
end $routine$;
