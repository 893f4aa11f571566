about: Each row gets the first clause that applies to it, and a first build loses no row to a clause by source.
files:
  models/stock.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', merge_clauses={
      'when_matched': [
        {'action': 'error', 'condition': 'DBT_INTERNAL_SOURCE.n > 99', 'error_message': "that's too many"},
        {'action': 'delete', 'condition': ['DBT_INTERNAL_SOURCE.n = 0', 'true']},
        {'action': 'update', 'mode': 'explicit', 'condition': 'DBT_INTERNAL_SOURCE.n < DBT_INTERNAL_DEST.n',
         'update': {'include': ['note']}},
        {'action': 'update', 'mode': 'explicit',
         'update': {'exclude': ['since'], 'set_expressions': {'n': 'DBT_INTERNAL_DEST.n + DBT_INTERNAL_SOURCE.n'}}}],
      'when_not_matched': [
        {'action': 'insert', 'mode': 'explicit',
         'insert': {'columns': ['id', 'note'], 'values': ['DBT_INTERNAL_SOURCE.id', "'added'"]}},
        {'by': 'source', 'action': 'delete', 'condition': 'DBT_INTERNAL_DEST.id = 5'},
        {'by': 'source', 'action': 'update', 'set_expressions': {'note': "'gone'"}}]}) }}
    select * from inbox
steps:
  - sql: create table inbox as select i as id, 5 as n, 'old' as note, 1 as since from range(1, 6) as t (i)
  - run:
  - query: select count(*) from stock where note = 'old'
    rows: [5]
  - sql: >
      delete from inbox;
      insert into inbox values (1, 0, 'new', 2), (2, 3, 'new', 2), (3, 7, 'new', 2), (6, 1, 'new', 2)
  - run:
  - query: from stock
    rows: &merged ["2|5|new|1", "3|12|new|1", "4|5|gone|1", "6|NULL|added|NULL"]
  - sql: update inbox set n = 100 where id = 3
  - run:
    fails: [that's too many]
  - query: from stock
    rows: *merged
