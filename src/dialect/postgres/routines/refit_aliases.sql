
-- A view's definition may rename a table's columns by position, as in `accounts a(id_1, debit, credit)`. This fits each
-- such list to the columns that `target` has now, so that every alias still stands for the column of the same name.
create or replace function @runtime@.refit_aliases(
  definition text, names_a_join boolean, target text, before text[])
returns text language plpgsql as $routine$
declare
  after constant text[] := @runtime@.column_names(target::regclass);
  written constant text := (select format('%s.%I ', relnamespace::regnamespace, relname)
                            from pg_class where oid = target::regclass);
  word constant text := '(?:[a-z0-9_]+|(?:"[^"]*")+)';
  pieces text[];
  list text[];
  aliases text[];
begin
  if after = before or position(rtrim(written) in definition) = 0 then
    return definition;
  end if;
  if names_a_join and definition ~ ('[)] ' || word || '[(]') then
    raise exception 'it names the columns of a join by their position' using errcode = 'invalid_column_reference';
  end if;

  pieces := string_to_array(definition, written);
  for n in 2..cardinality(pieces) loop
    list := regexp_match(pieces[n], format('^(%s)[(](%1$s(?:, %1$s)*)[)](.*)$', word));
    continue when list is null or pieces[n - 1] !~ '[ (]$';
    aliases := array(select (regexp_matches(list[2], word, 'g'))[1]);
    pieces[n] := format('%s(%s)%s', list[1], (
      select string_agg(coalesce(aliases[array_position(before, name)], 'delsert_unread_' || left(md5(name), 8)),
                        ', ' order by place)
      from unnest(after) with ordinality as columns (name, place)), list[3]);
  end loop;
  return array_to_string(pieces, written);
end $routine$;
