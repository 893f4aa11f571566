about: A bad value in a cast inside a data test fails the run.
files:
  tests/t.sql: select * from raw where b::date > '2024-01-01'
steps:
  - sql: create table raw (id int, a int, b varchar(10)); insert into raw values (1, 10, 'soon')
  - run:
    fails: [soon]
