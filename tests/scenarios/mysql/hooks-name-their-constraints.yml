about: A hook's named check or foreign key is made again by each rebuild, though the stored table holds the name.
files:
  models/m.sql: |
    {{ config(materialized='table', post_hook=[
      "alter table {{ this }} add primary key (id), add constraint small check (id < 5)",
      "alter table {{ this }} add constraint known foreign key (id) references ids (id)"]) }}
    select id from ids
steps:
  - sql: create table ids (id int primary key); insert into ids values (1)
  - run:
  - run:
  - run:
  - query: select constraint_name from information_schema.referential_constraints where constraint_schema = database()
    rows: [known]
  - sql: insert into ids values (7)
  - run:
    fails: [constraint]
  - query: select id from m
    rows: ["1"]
