about: A view of any shape gives the same rows with a hook's grant, and loses the grant with the hook.
files:
  macros/share.sql: |
    {% macro share() %}{% if var('shares', true) %}grant select on {{ this }} to viewer{% endif %}{% endmacro %}
  models/sorted.sql: |
    {{ config(post_hook="{{ share() }}") }}
    with named as (select id, 'é😀\\' as name from raw where id > 0)
    select id, name from named -- by id
    order by id desc
  models/either.sql: |
    {{ config(post_hook=["create or replace view beside as select * from {{ this }}", "{{ share() }}"]) }}
    select id from raw where(id = 1)or id = 3
  models/late.sql: |
    {{ config(post_hook=["{{ share() | replace('select', 'insert') }}", after_commit("{{ share() }}")]) }}
    select 0 as id union all select max(id) from raw group by id > 0 with rollup
  models/plain.sql: |
    {{ config(post_hook="{{ share() }}") }} select r.id from raw as r left join raw as s on s.id = r.id + 1 # all
steps:
  - sql: create user if not exists viewer; create table raw (id int); insert into raw values (1), (2), (3)
  - run:
  - run:
  - query: select * from sorted limit 1
    rows: ["3|é😀\\"]
  - query: select sum(id) from beside union all select sum(id) from late union all select count(*) from plain
    rows: ["4", "6", "3"]
  - query: select count(*) from information_schema.table_privileges where table_schema = database()
    rows: ["5"]
  - run: "--vars '{shares: false}'"
  - query: select table_name from information_schema.table_privileges where table_schema = database()
    rows: []
