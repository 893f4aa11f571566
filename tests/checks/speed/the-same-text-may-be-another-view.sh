# Each view's text stays the same here, and its meaning does not.
sql "create schema early; create table raw as select 1 as id; create table moved as select 'old'::text as place;
  create function f(int) returns text language sql as 'select ''old''';
  create type pair as (n int); create table words as select 'a'::text as word"
export PGOPTIONS='-c search_path=early,public,pg_catalog -c extra_float_digits=-14'
model star 'select * from raw'
model whole_row 'select to_jsonb(j) as cells from (raw cross join (select 2 as n) as other) as j'
model by_table 'select place from moved'
model by_function 'select f(1) as place'
model by_operator 'select nullif(1, 2) as n'
model by_hand 'select 1 as id'
model renamed 'select 1 as id'
model clock "select 'now'::timestamp as at"
model a_float "select '{{ var('x', 1.01) }}'::float8 as x"
model sorted 'select word from words'
build
first=$(sql 'select at from clock')

sql "alter table raw add more int; create table early.moved as select 'new'::text as place;
  create function early.f(int) returns text language sql as 'select ''new''';
  create function always(int, int) returns boolean language sql as 'select true';
  create or replace view public.by_hand as select 2 as id; alter view renamed rename id to other;
  create table early.words as select 'a'::text collate \"C\" as word"
build --vars '{x: 1.02}'
expect 'select * from star' '1|'
expect "select cells ? 'more' from whole_row" t
expect 'select * from by_table, by_function' 'new|new'
expect 'select by_hand.id, renamed.id from by_hand, renamed' '1|1'
expect "select at > '$first' from clock" t
expect 'select x > 1.015 from a_float' t
expect 'select pg_collation_for(word) from sorted' C

sql 'create operator early.= (leftarg = int, rightarg = int, function = always)'
build -s by_operator
expect 'select n is null from by_operator' t
