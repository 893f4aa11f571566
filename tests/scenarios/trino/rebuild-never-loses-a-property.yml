about: A table is not written anew without what others gave it, while what the project makes never stops a run.
files:
  models/plain.sql: |
    {{ config(materialized='table', persist_docs={'relation': true, 'columns': true},
              post_hook="alter table {{ this }} set properties partitioning = array['id']") }}
    select 1 as id
  models/schema.yml: "models: [{name: plain, description: Ours, columns: [{name: id, description: The key}]}]"
  models/tuned.sql: "{{ config(materialized='table') }} select 2 as id"
steps:
  - run: -s plain
  - run: -s plain
  - sql: >
      create table tuned (id int not null comment 'Theirs') comment 'Theirs'
      with (format = 'ORC', partitioning = array['id']); insert into tuned values (1)
  - run: -s tuned
    fails: [tuned, its comment, the comment on id, NOT NULL on id, partitioned, write.format.default]
  - query: select id from tuned
    rows: ["1"]
