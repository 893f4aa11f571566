about: An engine whose dbt adapter cannot make a function refuses it by name, and still builds the rest.
not_on: {postgres: It has functions.}
files:
  functions/one.sql: select 1
  functions/schema.yml: "functions: [{name: one, returns: {data_type: integer}}]"
  models/kettles.sql: select 1 as id
steps:
  - run:
    fails: ["`one` uses SQL functions"]
  - run: --exclude one+
  - query: select id from kettles
    rows: ["1"]
