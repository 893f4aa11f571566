
-- Makes the project's descriptions the comments of a relation, and of those among the named columns that it has.
create or replace procedure @runtime@.write_comments(
  target text, kind text, description text, columns text[])
language plpgsql as $routine$
declare
  clearing text;
  writing text;
begin
  select string_agg(format('comment on %s is null', object), '; '),
         string_agg(format('comment on %s is %L', object, words), '; ') into clearing, writing
  from (select kind || ' ' || target, description where description is not null
        union all
        select format('column %s.%I', target, attname), columns[n + 1]
        from generate_series(1, cardinality(columns), 2) as n
        join pg_attribute on attrelid = target::regclass and attname = columns[n]) as comments (object, words);
  if writing is null then
    return;
  end if;

  -- A comment that stood there already would not be seen to be the project's.
  execute clearing;
  call @runtime@.run_and_record(target, writing);
end $routine$;
