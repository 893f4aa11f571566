about: A filter that splits one of the key's periods is warned of, and does lose rows. Whole periods are neither.
needs_postgres: {version: 15}
files:
  seeds/rides.csv: |
    id,ts
    1,2024-01-08 00:00:00
    2,2024-01-08 23:00:00
    3,2024-01-08 23:59:59
    4,2024-01-09 00:00:00
    5,2024-01-09 23:00:00
    6,2024-01-09 23:59:59
    7,2024-01-10 00:00:00
    8,2024-01-10 23:00:00
    9,2024-01-10 23:59:59
    10,2024-01-11 00:00:00
    11,2024-01-11 23:00:00
    12,2024-01-11 23:59:59
  macros/days_back.sql: |
    {% macro days_back() %}
      {{ return((modules.datetime.date(2024, 1, 10) - modules.datetime.date.today()).days) }}
    {% endmacro %}
  models/split_clock.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select {{ dbt.date_trunc('day', 'ts') }} as k, count(*) as n, max(ts) as latest from {{ ref('rides') }}
    {% if is_incremental() %} where ts >= {{ dbt.dateadd('day', days_back(), dbt.current_timestamp()) }} {% endif %}
    group by 1
  models/split_literal.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select {{ dbt.date_trunc('day', 'ts') }} as k, count(*) as n, max(ts) as latest from {{ ref('rides') }}
    {% if is_incremental() %} where '2024-01-09 12:00:00' <= ts {% endif %}
    group by 1
  models/split_after.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select {{ dbt.date_trunc('hour', 'ts') }} as k, count(*) as n, max(ts) as latest from {{ ref('rides') }}
    {% if is_incremental() %} where ts > '2024-01-09 23:10:00' {% endif %}
    group by 1
  models/split_range.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select ts::date as k, count(*) as n, max(ts) as latest from {{ ref('rides') }}
    {% if is_incremental() %} where ts between '2024-01-08 00:00:00' and '2024-01-09 12:00:00' {% endif %}
    group by 1
  models/split_weeks.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select {{ dbt.date_trunc('week', 'ts') }} as k, count(*) as n, max(ts) as latest from {{ ref('rides') }}
    {% if is_incremental() %} where ts >= {{ dbt.date_trunc('day', dbt.dateadd('day', days_back(), dbt.current_timestamp())) }} {% endif %}
    group by 1
  models/split_months.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select {{ dbt.date_trunc('month', 'ts') }} as k, count(*) as n, max(ts) as latest from {{ ref('rides') }}
    {% if is_incremental() %} where ts >= {{ dbt.dateadd('day', days_back(), 'current_date') }} {% endif %}
    group by 1
  models/split_years.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select {{ dbt.date_trunc('year', 'ts') }} as k, count(*) as n, max(ts) as latest from {{ ref('rides') }}
    {% if is_incremental() %} where ts >= '2024-01-09' or ts is null {% endif %}
    group by 1
  models/split_last_seen.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select {{ dbt.date_trunc('month', 'ts') }} as k, count(*) as n, max(ts) as latest from {{ ref('rides') }}
    {% if is_incremental() %} where ts >= (select max(latest) from {{ this }}) {% endif %}
    group by 1
  models/whole_days.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select {{ dbt.date_trunc('day', 'ts') }} as k, count(*) as n, max(ts) as latest from {{ ref('rides') }}
    {% if is_incremental() %} where ts >= {{ dbt.date_trunc('day', dbt.dateadd('day', days_back(), dbt.current_timestamp())) }} {% endif %}
    group by 1
  models/whole_months.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select {{ dbt.date_trunc('month', 'ts') }} as k, count(*) as n, max(ts) as latest from {{ ref('rides') }}
    {% if is_incremental() %} where ts >= (select max(k) from {{ this }}) {% endif %}
    group by 1
  models/whole_groups.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select date(ts) as k, count(*) as n, max(ts) as latest from {{ ref('rides') }}
    {% if is_incremental() %} where date(ts) in (select date(ts) from {{ ref('rides') }} where ts >= {{ dbt.dateadd('day', days_back(), dbt.current_timestamp()) }}) {% endif %}
    group by 1
  models/days.sql: "{{ config(materialized='ephemeral') }} select ts, date(ts) as k from {{ ref('rides') }}"
  models/split_merged.sql: |
    {{ config(materialized='incremental', unique_key='k', incremental_strategy='merge') }}
    with batch as (select * from {{ ref('days') }}
    {% if is_incremental() %} where ts >= '2024-01-09 12:00:00' {% endif %})
    select k, count(*) as n from batch group by k
  models/split_hashed.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    with days as (select date(ts) as d, count(*) as n from {{ ref('rides') }}
    {% if is_incremental() %} where ts >= '2024-01-09 12:00:00' {% endif %} group by date(ts))
    select {{ dbt.concat(["'day '", 'd']) }} as k, n from days
  models/always.sql: |
    {{ config(materialized='incremental', unique_key='k') }}
    select date(ts) as k, count(*) as n from {{ ref('rides') }} where ts >= '2024-01-09 12:00:00'
    {% if is_incremental() %} and id > 0 {% endif %} group by 1
  models/appended.sql: |
    {{ config(materialized='incremental', unique_key='k', incremental_strategy='append') }}
    select date(ts) as k, count(*) as n from {{ ref('rides') }}
    {% if is_incremental() %} where ts >= '2024-01-09 12:00:00' {% endif %} group by 1
steps:
  - run:
    says:
      - models/split_clock.sql:3
      - models/split_literal.sql:3
      - models/split_after.sql:3
      - models/split_range.sql:3
      - models/split_weeks.sql:3
      - models/split_months.sql:3
      - models/split_years.sql:3
      - models/split_last_seen.sql:3
      - models/split_merged.sql:3
      - models/split_hashed.sql:3
    never_says: [whole_days.sql, whole_months.sql, whole_groups.sql, always.sql, appended.sql]
  - run:
  - query: |
      select 'split_clock' where (select sum(n) from split_clock) < 12
      union all select 'split_literal' where (select sum(n) from split_literal) < 12
      union all select 'split_after' where (select sum(n) from split_after) < 12
      union all select 'split_range' where (select sum(n) from split_range) < 12
      union all select 'split_weeks' where (select sum(n) from split_weeks) < 12
      union all select 'split_months' where (select sum(n) from split_months) < 12
      union all select 'split_years' where (select sum(n) from split_years) < 12
      union all select 'split_last_seen' where (select sum(n) from split_last_seen) < 12
      union all select 'split_merged' where (select sum(n) from split_merged) < 12
      union all select 'split_hashed' where (select sum(n) from split_hashed) < 12
      union all select 'whole_days' where (select sum(n) from whole_days) < 12
      union all select 'whole_months' where (select sum(n) from whole_months) < 12
      union all select 'whole_groups' where (select sum(n) from whole_groups) < 12
    rows: [split_clock, split_literal, split_after, split_range, split_weeks, split_months, split_years, split_last_seen, split_merged, split_hashed]
