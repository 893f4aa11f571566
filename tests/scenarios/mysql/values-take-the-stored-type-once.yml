about: A batch of other types than the table's is computed once. A value that would change, or a failed cast, stops it.
files:
  models/m.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    with source as (select * from raw)
    select id, uuid_short() as drawn, {{ var('amount', 'amount') }} as amount, code from source order by id
steps:
  - sql: |
      create table m (id bigint, drawn decimal(30, 0), amount int, code char(3) character set latin1);
      create table raw (id int, amount decimal(5, 2), code varchar(3), junk varchar(3));
      insert into raw values (1, 2, 'é', '7x')
  - run:
  - run: "--vars '{amount: \"cast(junk as signed)\"}'"
    fails: [7x]
  - run: "--vars '{amount: \"amount / 3\"}'"
    fails: [amount, would be changed]
  - run: "--vars '{amount: \"amount * 1e12\"}'"
    fails: [amount]
  - run: "--vars '{amount: \"amount / 3\"}'"
    client: careless
  - query: select id, amount, code from m
    rows: ["1|2|é"]
