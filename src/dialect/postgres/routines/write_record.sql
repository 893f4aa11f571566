
-- Writes the record that read_record() reads, unless `made` is NULL. It is a line of the comment on the relation's row
-- type, so that it lives and dies with the relation. `rebuilt` also marks the table as one that its script may replace.
create or replace procedure @runtime@.write_record(relation regclass, made jsonb, rebuilt boolean = false)
language plpgsql as $routine$
declare
  mark constant text := 'delsert: rebuilt by every run';
  before constant text := coalesce(@runtime@.type_comment(relation), '');
  row_type regtype;
  after text;
begin
  select reltype into row_type from pg_class where oid = relation and pg_has_role(relowner, 'usage');
  if not found then
    return;
  end if;

  after := before;
  if made is not null then
    after := regexp_replace(after, '(?n)^delsert: the project made .*$', '');
    after := rtrim(after, chr(10)) || chr(10) || 'delsert: the project made ' || made;
  end if;
  after := ltrim(after, chr(10));
  if rebuilt and not starts_with(after, mark) then
    after := mark || chr(10) || after;
  end if;
  if after <> before then
    execute format('comment on type %s is %L', row_type, after);
  end if;
end $routine$;
