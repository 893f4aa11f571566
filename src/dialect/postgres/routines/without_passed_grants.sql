
-- The saved traits, less the grants that other roles passed on. A `grants` config ends those as it does all others.
create or replace function @runtime@.without_passed_grants(kept jsonb) returns jsonb
language plpgsql as $routine$
begin
  return jsonb_path_query_array(kept, '$[*] ? (@.kind != "passed grant")');
end $routine$;
