# Only a wait that outlasts deadlock_timeout makes autovacuum give way, so the tenth attempt does, whatever that is set to.
model totals "{{ config(materialized='table') }} select 1 as id"
build
run_locking=$(sql "select oid::regproc from pg_proc where proname ~ '^run_locking_'")
sql "create sequence attempts; create table waits (wait interval); set deadlock_timeout = '5s';
  call $run_locking(\$\$do 'begin
    if nextval(''attempts'') < 10 then raise lock_not_available; end if;
    insert into waits values (current_setting(''lock_timeout'')::interval);
  end'\$\$)"
expect "select wait > '5s' from waits" t
