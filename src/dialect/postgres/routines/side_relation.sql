
-- The name under which a relation is built beside `target`, before it takes that one's place.
create or replace function @runtime@.side_relation(target text) returns text language plpgsql as $routine$
begin
  return format('%I.delsert_new_%s', (parse_ident(target))[1], left(md5(target), 12));
end $routine$;
