about: >-
  A rebuild keeps NOT NULL, defaults, checks, comments, collations, options and counters, and refuses to lose a foreign
  key.
files:
  models/m.sql: "{{ config(materialized='table') }} select 1 as id, 'x' as name, 5 as n, cast('2020-01-01' as datetime) as seen"
steps:
  - sql: |
      create table m (
        id int auto_increment primary key,
        name varchar(1) collate utf8mb4_bin not null default 'd' comment 'it''s',
        n int default (1 + 1),
        seen datetime default current_timestamp on update current_timestamp,
        check (name <> 'z')
      ) comment 'theirs' row_format = compact auto_increment = 50
  - run:
  - run:
  - sql: insert into m () values ()
  - query: select id, name, n, seen is null from m
    rows: ["1|x|5|0", "50|d|2|0"]
  - query: |
      select is_nullable, collation_name, column_comment from information_schema.columns
      where table_schema = database() and table_name = 'm' and column_name = 'name'
    rows: ["NO|utf8mb4_bin|it's"]
  - query: select table_comment, row_format from information_schema.tables where table_schema = database()
    rows: ["theirs|Compact"]
  - query: select count(*) from information_schema.check_constraints where constraint_schema = database()
    rows: ["1"]
  - sql: create table ns (n int primary key); insert into ns values (2), (5); alter table m add foreign key (n) references ns (n)
  - run:
    fails: [foreign key on n]
