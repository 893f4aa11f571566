-- These make each node's line. A script leaves its counts and its test's verdict in variables.
-- Unlike now(), this goes on inside a transaction.
create or replace temp macro delsert_clock() as uuid_extract_timestamp(uuidv7());
create or replace temp macro delsert_status() as
  ifnull(getvariable('delsert_verdict').status::varchar, getvariable('delsert_node').status::varchar);
create or replace temp macro delsert_counted(n, one, many) as n || if(n = 1, one, many);
create or replace temp macro delsert_line() as
  rpad(delsert_status(), 8, ' ') || getvariable('delsert_node').name
  || if(getvariable('delsert_node').status = 'skipped', '', ' ... ' || concat_ws(', ',
    delsert_counted(getvariable('delsert_inserted'), ' row', ' rows')
      || ifnull(' inserted, ' || getvariable('delsert_deleted') || ' deleted', ''),
    delsert_counted(getvariable('delsert_verdict').failures, ' failure', ' failures'),
    printf('%.2f s', (epoch_us(delsert_clock())
      - epoch_us(getvariable('delsert_node').started::timestamptz)) / 1e6)));
set variable delsert_node = {id: '', name: '', status: '', next: '', number: 0, started: now()};
set variable delsert_warned = 0;
