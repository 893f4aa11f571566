about: >
  A macro that turns a fetched time into a literal first asks whether it is none, empty or the word null. The script can
  decide that as it decides `is none`, so such a watermark needs no probe, and one stream serves every night.
not_on: {sqlite: Its scripts cannot fetch a value.}
files:
  macros/as_moment.sql: |
    {% macro as_moment(value) -%}
      {%- if value is none or value | lower in ['', 'null'] -%} timestamp '1900-01-01' {%- else -%} timestamp '{{ value }}' {%- endif -%}
    {%- endmacro %}
  models/readings.sql: |
    {{ config(materialized='incremental') }}
    select id, taken_at from raw_readings
    {% if is_incremental() %}
      where taken_at > {{ as_moment(run_query('select max(taken_at) from ' ~ this).columns[0].values()[0]) }}
    {% endif %}
steps:
  - sql: create table raw_readings as select 1 as id, timestamp '2024-01-01 10:00' as taken_at
  - run:
  - sql: insert into raw_readings values (2, '2024-01-02 10:00')
  - run:
    reuse: true
  - query: select id from readings
    rows: ["1", "2"]
