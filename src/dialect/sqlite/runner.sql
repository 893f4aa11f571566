-- These make each node's line. A script leaves its counts in delsert_node, and its test's verdict in delsert_verdict.
drop table if exists temp.delsert_node;
drop table if exists temp.delsert_verdict;
drop table if exists temp.delsert_tally;
drop view if exists temp.delsert_outcome;
drop view if exists temp.delsert_line;
create temp table delsert_node (id, name, next, is_skipped, is_alone, is_over,
  started default (strftime('%Y-%m-%d %H:%M:%f')), deleted, inserted, changed);
create temp table delsert_verdict (failed, message);
create temp table delsert_tally as select 0 as succeeded, 0 as warned;
create temp view delsert_outcome as
  select *, case when message glob 'unit test *' then 1
      else cast(substr(message, length('test ' || name || ': failures = ') + 1) as int) end as failures,
    case when is_skipped then 'skipped'
      when id not glob 'test.*' and id not glob 'unit_test.*' then 'success'
      when failed is null then 'pass'
      when failed then 'fail' else 'warn' end as status
  from delsert_node left join (select * from delsert_verdict order by failed desc, rowid limit 1);
create temp view delsert_line as
  select printf('%-8s', status) || name || iif(is_skipped, '', ' ... '
    || ifnull(inserted || iif(inserted = 1, ' row', ' rows')
      || ifnull(' inserted, ' || deleted || ' deleted', '') || ', ', '')
    || ifnull(nullif(failures, 0) || iif(failures = 1, ' failure, ', ' failures, '), '')
    || printf('%.2f s', (julianday() - julianday(started)) * 86400))
  from delsert_outcome;
create temp trigger delsert_leave before delete on delsert_node begin
  update delsert_tally set succeeded = succeeded + (status <> 'warn'), warned = warned + (status = 'warn')
  from delsert_outcome;
  delete from delsert_verdict;
end;
