
-- After the post-hooks: gives a rebuilt relation what others had given the old one.
-- Hooks outside the transaction are yet to run. They make the indexes in `remade` and the objects in `later`.
create or replace procedure @runtime@.carry_over(
  target text, kept jsonb, remade text[] = '{}', later text[] = '{}', secured_later boolean = false)
language plpgsql as $routine$
declare
  unsure constant boolean := coalesce(kept @> '[{"kind": "no record"}]', false);
  others jsonb;
  guards jsonb;
  recorded jsonb;
  unused regclass;
begin
  if kept <> '[]' then
    -- What the project did not make, and its later hooks will not make.
    select coalesce(jsonb_agg(trait), '[]') into others
    from jsonb_array_elements(kept) as trait, jsonb_to_record(trait) as t (kind text, name text, made boolean)
    where made is not true and not (kind = 'index' and name = any (remade))
      and not (unsure and name = any (later) and kind not in ('not null', 'grant', 'passed grant'));

    if unsure and others @> '[{"kind": "policy", "definition": "permissive"}]' then
      call @runtime@.refuse_doubtful_policy(target, kept, others);
    end if;

    -- The project's row security stays on while another's policy rests on it, or until a later hook sees to it.
    select jsonb_agg(trait) into guards
    from jsonb_array_elements(kept) as trait, jsonb_to_record(trait) as t (kind text, name text, made boolean)
    where made and (kind = 'row security' and (secured_later or others @> '[{"kind": "policy"}]')
                    or kind = 'option' and name like 'security%' and secured_later);
    call @runtime@.restore(target, coalesce(guards, '[]') || others, unsure);

    -- An index that was built ahead is left over if the project has made the same one.
    for unused in
      select indexrelid from pg_index join pg_class on oid = indexrelid
      where indrelid = target::regclass and starts_with(relname, 'delsert_early_')
    loop
      execute format('drop index %s', unused);
    end loop;

    -- Row security that someone else turned on stays theirs, though a hook turns it on too.
    if guards is not null or not unsure and others @> '[{"kind": "row security"}]' then
      recorded := coalesce(@runtime@.read_record(target::regclass), '{}')
        - array(select key from jsonb_to_recordset(others) as t (kind text, key text)
                where kind = 'row security' and not unsure)
        || (select coalesce(jsonb_object_agg(key, true), '{}') from jsonb_to_recordset(guards) as t (key text));
      call @runtime@.write_record(target::regclass, recorded);
    end if;

    -- What on-run hooks gave waits for them again, unless the model's own hooks make it by now.
    select jsonb_object_agg(key, mark) into recorded from jsonb_to_recordset(others) as t (key text, mark text)
    where mark is not null;
    if recorded is not null then
      recorded := recorded || @runtime@.read_record(target::regclass);
      call @runtime@.write_record(target::regclass, recorded);
    end if;
  end if;

  -- No script watches those hooks, so their indexes are recorded ahead.
  if remade <> '{}' then
    recorded := coalesce(@runtime@.read_record(target::regclass), '{}')
      || (select jsonb_object_agg('index ' || name, true) from unnest(remade) as name);
    call @runtime@.write_record(target::regclass, recorded);
  end if;
  call @runtime@.close(target);
end $routine$;
