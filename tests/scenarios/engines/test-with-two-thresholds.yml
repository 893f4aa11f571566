about: A test with both thresholds warns at the lower one and fails at the higher one.
files:
  tests/t.sql: |
    {{ config(warn_if='> 0', error_if='> 1') }}
    select * from raw
steps:
  - sql: create table raw (id int); insert into raw values (1)
  - run:
  - sql: insert into raw values (2)
  - run:
    fails: [failures = 2]
