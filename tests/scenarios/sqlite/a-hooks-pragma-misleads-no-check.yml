about: A load works under case_sensitive_like, and query_only in a hook is refused by name.
files:
  models/m.sql: |
    {{ config(materialized='incremental', pre_hook=var('hook', 'pragma case_sensitive_like = on')) }}
    select cast('a' as text) as code
steps:
  - sql: CREATE TABLE m (code TEXT UNIQUE ON CONFLICT IGNORE)
  - run:
  - run:
    fails: [ON CONFLICT would drop rows]
  - run: "--vars 'hook: pragma query_only = on'"
    fails: [query_only, give it to the client]
  - sql: delete from m
  - run: "--vars 'hook: pragma query_only(off)'"
    query: select code from m
    rows: [a]
