-- delsert snapshot 1
-- node: "routine.delsert.refuse_doubtful_policy"
-- generator: 2

-- Permissive policies add up. On a relation that had no record, one that the hooks no longer make may be the one that
-- their new one replaces, and bringing it back would widen access. `others` are those of `kept` that would come back.
-- https://www.postgresql.org/docs/current/ddl-rowsecurity.html
create or replace procedure @runtime@.refuse_doubtful_policy(target text, kept jsonb, others jsonb)
language plpgsql as $routine$
declare
  doubtful text;
begin
  select string_agg(name, ', ') into doubtful
  from jsonb_to_recordset(others) as t (kind text, name text, definition text)
  where (kind, definition) = ('policy', 'permissive')
    and name not in (select polname from pg_policy where polrelid = target::regclass)
    and exists (select from pg_policy where polrelid = target::regclass and polpermissive
                  and not kept @> jsonb_build_array(jsonb_build_object('kind', 'policy', 'name', polname)));

  if doubtful is not null then
    raise exception 'the hooks give % a new policy, and nothing tells who made its policy %', target, doubtful
      using hint = 'Drop that policy if it was the project''s. If not, run once without the new one.';
  end if;
end $routine$;
