about: A row changes, goes and returns.
files:
  snapshots/h.sql: |
    {% snapshot h %}
    {{ config(unique_key='id', strategy='timestamp', updated_at='u', hard_deletes='new_record') }}
    select * from raw
    {% endsnapshot %}
steps:
  - sql: |
      create table raw (id int not null primary key, v varchar(5), u timestamp not null);
      insert into raw values (1, 'a', '2024-01-01 00:00:00'), (2, 'b', '2024-01-01 00:00:00')
  - run:
  - sql: update raw set v = 'A', u = '2024-01-02 00:00:00' where id = 1; delete from raw where id = 2
  - run:
  - run:
  - sql: insert into raw values (2, 'b', '2024-01-01 00:00:00')
  - run:
  - run:
  - query: select id, v, dbt_is_deleted, case when dbt_valid_to is null then 1 else 0 end from h
    rows: ["1|a|False|0", "1|A|False|1", "2|b|False|0", "2|b|True|0", "2|b|False|1"]
