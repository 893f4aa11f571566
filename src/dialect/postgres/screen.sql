The fixed parts of a screen, which screen.rs puts together. Scripts go without the comment that opens each.

--- variables
-- `required` has the columns that are NOT NULL. `marks`, `wanted` and `verdicts` are the parts of the scan's query.
  test record; required name[]; marks text[]; wanted text[]; verdicts text[]; proved int[];
  passed int[] := '{}'; ids_before int := 1; ids_after int := 1;
  count_ids constant text := 'select count(*) from pg_locks where pid = pg_backend_pid() and transactionid is not null';

--- sort_keys_only
-- From version 16 the planner would sort whole rows for a count of distinct values. A run rolls the screen back.
  if current_setting('enable_presorted_aggregate', true) = 'on' then set local enable_presorted_aggregate = off; end if;

--- validate
-- Starting the test's own query finds a missing column or privilege, and locks the relation. It reads no row.
    begin
      execute format(E'select from (%s\n) as own limit 0', test.query);
    exception when syntax_error_or_access_rule_violation or data_exception then
      continue;
    end;

--- not_null
-- A foreign table enforces nothing, and a parent does not answer for its children. A policy may raise an error for a
-- row. A row of NULLs `is null`, though NOT NULL lets it in. From version 18, NOT NULL can be NOT VALID.
    if test.guarantee is not null and exists (
      select from pg_class
      where oid = relation::regclass and relkind in ('r', 'm') and not relhassubclass and not row_security_active(oid)
    ) then
      required := array(
        select attname from pg_attribute
        where attrelid = relation::regclass and attnotnull
          and (select typcategory <> 'C' from pg_type where oid = atttypid)
          and not exists (select from pg_constraint where conrelid = attrelid and contype = 'n' and not convalidated));
      if test.guarantee = 'not null' and test.names <@ required then
        passed := passed || test.at;
        continue;
      end if;
    end if;

--- unique_index
-- The index has to mean by `equal` what GROUP BY does. To GROUP BY two NULLs are equal, and to the index they are not.
-- `required` is NULL for a relation whose constraints prove nothing.
    if test.guarantee in ('unique', 'key') and required is not null and exists (
      select from pg_index
      where indrelid = relation::regclass and indisunique and indisvalid and indimmediate and indpred is null
        and indnkeyatts = (
          select count(*) from generate_series(0, indnkeyatts - 1) as n, pg_attribute
          where attrelid = indrelid and attnum = indkey[n] and attcollation = indcollation[n]
            and attname = any (test.names) and (test.guarantee = 'unique' or attname = any (required))
            and (select opcdefault
                   and (opcintype = atttypid or opcintype = 'text'::regtype and atttypid = 'varchar'::regtype)
                 from pg_opclass where oid = indclass[n]))
    ) then
      passed := passed || test.at;
      continue;
    end if;

--- hash_text
-- Texts sort slowly. Those that are equal in the column's collation have the same hash.
    if test.key is not null and cardinality(test.names) = 1 and exists (
      select from pg_attribute
      where attrelid = relation::regclass and attname = test.names[1]
        and atttypid in ('text'::regtype, 'varchar'::regtype)
    ) then
      test.key := format('hashtextextended(%s, 0)', test.key);
    end if;

--- add_to_scan
-- The outer WHERE lets the planner use an index or skip partitions, as the tests alone would. A key's condition holds
-- for most rows, so it goes first. The subquery makes sure that a volatile condition is worked out once for a row.
    marks := marks || format('(%s) as s%s', test.suspect, test.at);
    if test.key is null then
      wanted := wanted || format('s%s', test.at);
      verdicts := verdicts || format('case count(*) filter (where s%s) when 0 then %1$s end', test.at);
    else
      marks := marks || format('(%s) as k%s', test.key, test.at);
      wanted := format('s%s', test.at) || wanted;
      verdicts := verdicts || format(
        'case count(*) filter (where s%s) when count(distinct k%1$s) filter (where s%1$s) then %1$s end', test.at);
    end if;

--- scan
-- A run rolls the screen back, so tests whose scan has written a row have to run themselves. Such a write gives this
-- block an id, and each id has a lock. The transaction's own always counts, since a sequence may give it one too.
  if marks is not null then
    if pg_current_xact_id_if_assigned() is not null then execute count_ids into ids_before; end if;
    execute format('select array[%s] from (select %s from %s) as marked where %s', array_to_string(verdicts, ', '),
                   array_to_string(marks, ', '), relation, array_to_string(wanted, ' or ')) into proved;
    if pg_current_xact_id_if_assigned() is not null then execute count_ids into ids_after; end if;
    if ids_after = ids_before then passed := passed || array_remove(proved, null); end if;
  end if;

--- handler
-- An error proves nothing more. Nor does a timeout, which each test alone may stay within. A cancel has to come out.
exception when others or assert_failure or query_canceled then
  if sqlstate = '57014' and (current_setting('statement_timeout') = '0'
     or clock_timestamp() < statement_timestamp() + current_setting('statement_timeout')::interval) then
    raise;
  end if;
