about: A negative position means on every version what it does to the server's own split_part from version 14 on.
files:
  models/m.sql: |
    select id, coalesce({{ dbt.split_part('s', "'--'", -1) }}, 'null') as last_part,
      coalesce({{ dbt.split_part('s', "'--'", '-2') }}, 'null') as part_before
    from raw
steps:
  - sql: create table raw (id int, s text); insert into raw values (1, 'a--b--c'), (2, 'a---b'), (3, 'a'), (4, ''), (5, null)
  - run:
  - query: select * from m
    rows: ["1|c|b", "2|-b|a", "3|a|", "4||", "5|null|null"]
