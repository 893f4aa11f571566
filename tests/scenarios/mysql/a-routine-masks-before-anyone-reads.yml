about: A routine that masks rows runs once, before a build or a load shows them. If it fails, the old rows stay.
files:
  models/built.sql: |
    {{ config(materialized='table', post_hook=["call mask_built()", "grant select on {{ this }} to masked"]) }}
    select * from raw
  models/loaded.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns',
              post_hook="call mask('{{ this }}')") }}
    select * from raw
steps:
  - sql: |
      create user if not exists masked;
      create table raw (id int, mail varchar(9), spare int);
      insert into raw values (1, 'a@b', 0);
      create table masks as select '*' as mask;
      create procedure mask_built() update built set mail = concat(left(mail, 1), (select mask from masks), length(mail) + 10);
      delimiter //
      create procedure mask(name text) begin
        set @masking = concat('update ', name, ' set mail = (select mask from masks)');
        prepare masking from @masking;
        execute masking;
      end //
  - run:
  - run:
  - query: select mail from built union all select mail from loaded
    rows: ["a*13", "*"]
  - sql: insert into raw values (2, 'c@d', 0); insert into masks values ('#'); alter table raw drop spare
  - run: -s built
    fails: [more than 1 row]
  - run: -s loaded
    fails: [more than 1 row]
  - run: -s loaded --full-refresh
    fails: [more than 1 row]
  - run:
    client: careless
  - query: select * from built union all select * from loaded
    rows: ["1|a*13|0", "1|*|0"]
  - sql: delete from masks where mask = '*'
  - run:
  - query: select * from built union all select * from loaded
    rows: ["1|a#13", "2|c#13", "1|#", "2|#"]
