
-- Records as the project's each index that the relation has gained since the script listed them in delsert.indexes.
create or replace procedure @runtime@.claim_indexes(relation oid) language plpgsql as $routine$
declare
  recorded jsonb;
begin
  select coalesce(@runtime@.read_record(relation), '{}') || jsonb_object_agg('index ' || relname, true)
  into recorded from pg_index join pg_class on oid = indexrelid
  where indrelid = relation and oid <> all (nullif(current_setting('delsert.indexes', true), '')::oid[]);
  call @runtime@.write_record(relation, recorded);
end $routine$;
