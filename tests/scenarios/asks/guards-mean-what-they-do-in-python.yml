about: >
  The script tests a fetched value's type and text as Python does. Only a string equals a text, letter for letter, and the text
  of none is None. No probe is needed.
not_on: {sqlite: Its scripts cannot fetch a value.}
files:
  macros/verdict.sql: |
    {% macro verdict(expression, test) %}
      {%- set v = run_query('select max(' ~ expression ~ ') as v').columns[0].values()[0] if execute else '' -%}
      {%- if test == 'type' -%}
        {{ 'none' if v is none else 'string' if v is string else 'number' if v is number else 'time' }}
      {%- elif test == 'equal' -%}
        {{ 'empty' if '' == v else 'quote' if not v != "it's" else 'other' if v not in ['5', '2024-01-02'] else 'listed' }}
      {%- elif test == 'text' -%}
        {%- set text = v | string | trim -%}
        {{ 'word' if text.upper() in ('', 'NULL', 'NONE') else 'five' if text == '5' else 'day' if v | lower == '2024-01-02' else 'other' }}
      {%- else -%}
        {{ 'false' if not v | trim else 'false' if v is string and v.strip().lower() == 'never' else 'true' }}
      {%- endif -%}
    {% endmacro %}
  macros/judged.sql: |
    {% macro judged(expression) %}
      {{ config(materialized='table') }}
      select '{{ verdict(expression, var('test')) }}' as verdict
    {% endmacro %}
  models/a_null.sql: |
    {{ judged("cast(null as char(4))") }}
  models/blank.sql: |
    {{ judged("''") }}
  models/padded.sql: |
    {{ judged("' NULL '") }}
  models/quote.sql: |
    {{ judged("'it''s'") }}
  models/other_case.sql: |
    {{ judged("'IT''S'") }}
  models/digits.sql: |
    {{ judged("'5'") }}
  models/whole.sql: |
    {{ judged("5") }}
  models/fraction.sql: |
    {{ judged("1.5") }}
  models/moment.sql: |
    {{ judged("timestamp '2024-01-02 10:00:00'") }}
  models/a_day.sql: |
    {{ judged("date '2024-01-02'") }}
steps:
  - run: --vars '{"test":"type"}'
  - query: >
      select 'a_null', verdict from a_null
      union all select 'blank', verdict from blank
      union all select 'padded', verdict from padded
      union all select 'quote', verdict from quote
      union all select 'other_case', verdict from other_case
      union all select 'digits', verdict from digits
      union all select 'whole', verdict from whole
      union all select 'fraction', verdict from fraction
      union all select 'moment', verdict from moment
      union all select 'a_day', verdict from a_day
    rows: ["a_null|none", "blank|string", "padded|string", "quote|string", "other_case|string", "digits|string", "whole|number", "fraction|number", "moment|time", "a_day|time"]
  - run: --vars '{"test":"equal"}'
  - query: >
      select 'a_null', verdict from a_null
      union all select 'blank', verdict from blank
      union all select 'padded', verdict from padded
      union all select 'quote', verdict from quote
      union all select 'other_case', verdict from other_case
      union all select 'digits', verdict from digits
      union all select 'whole', verdict from whole
      union all select 'fraction', verdict from fraction
      union all select 'moment', verdict from moment
      union all select 'a_day', verdict from a_day
    rows: ["a_null|other", "blank|empty", "padded|other", "quote|quote", "other_case|other", "digits|listed", "whole|other", "fraction|other", "moment|other", "a_day|other"]
  - run: --vars '{"test":"text"}'
  - query: >
      select 'a_null', verdict from a_null
      union all select 'blank', verdict from blank
      union all select 'padded', verdict from padded
      union all select 'quote', verdict from quote
      union all select 'other_case', verdict from other_case
      union all select 'digits', verdict from digits
      union all select 'whole', verdict from whole
      union all select 'fraction', verdict from fraction
      union all select 'moment', verdict from moment
      union all select 'a_day', verdict from a_day
    rows: ["a_null|word", "blank|word", "padded|word", "quote|other", "other_case|other", "digits|five", "whole|five", "fraction|other", "moment|other", "a_day|day"]
  - run: --vars '{"test":"truth"}'
  - query: >
      select 'a_null', verdict from a_null
      union all select 'blank', verdict from blank
      union all select 'padded', verdict from padded
      union all select 'quote', verdict from quote
      union all select 'other_case', verdict from other_case
      union all select 'digits', verdict from digits
      union all select 'whole', verdict from whole
      union all select 'fraction', verdict from fraction
      union all select 'moment', verdict from moment
      union all select 'a_day', verdict from a_day
    rows: ["a_null|true", "blank|false", "padded|true", "quote|true", "other_case|true", "digits|true", "whole|true", "fraction|true", "moment|true", "a_day|true"]
