
-- Notes for has_seed() that the table has just been loaded from the file with this checksum. The note is a line of the
-- comment on the table's row type, as its record is.
create or replace procedure @runtime@.mark_seed(target text, checksum text) language plpgsql as $routine$
declare
  digest constant text := (@runtime@.seed_state(target)).digest;
  rest constant text := regexp_replace(@runtime@.type_comment(target::regclass), '(?n)^delsert: seed .*$', '');
begin
  if digest is not null then
    execute format('comment on type %s is %L', target,
                   concat(rtrim(rest, chr(10)), chr(10), 'delsert: seed ', checksum, ' ', digest));
  end if;
end $routine$;
