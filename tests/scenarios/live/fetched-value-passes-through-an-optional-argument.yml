about: A fetched value that is given to a macro's optional parameter needs no probe.
not_on: {sqlite: Its scripts fetch no values.}
files:
  macros/since.sql: |
    {% macro since(bounds=none) %}{% if bounds %}where id >= {{ bounds['low'] }}{% endif %}{% endmacro %}
  models/latest.sql: |
    {{ config(materialized='table') }}
    {% set low = run_query('select max(id) from raw_events')[0][0] if execute %}
    select id from raw_events {{ since({'low': low}) }}
steps:
  - sql: create table raw_events (id int); insert into raw_events values (1), (2);
  - run:
  - query: select id from latest
    rows: ["2"]
