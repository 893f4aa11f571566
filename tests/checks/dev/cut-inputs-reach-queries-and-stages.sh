# A macro's query reads the same cut and deferred inputs as its model, also in a staged run, and no stored column goes.
model events "{{ config(materialized='table', event_time='at') }}
  select * from (values ('old', now() - interval '9 days'), ('new', now() - interval '1 hour')) as v (kind, at)"
model pivoted "{{ config(materialized='incremental', on_schema_change='sync_all_columns') }}
  {% set kinds = run_query('select distinct kind from ' ~ ref('events') ~ ' e order by 1') %}
  select count(*) as n {% if execute %}{% for row in kinds %}, 1 as {{ row[0] }}_kind{% endfor %}{% endif %}
  from {{ ref('events') }}"
staged() {
  { delsert compile --staged -s pivoted --defer-target prod "$@" && make -C target/postgres; } >../said 2>&1 ||
    fail "$*: $(tail -n 5 ../said)"
}
build --target prod -s events

staged; expect 'table public.pivoted' '2|1|1'
staged --empty; expect 'table public.pivoted' '2|1|1'
staged --sample '2 days'; expect 'table public.pivoted order by n' '1|1| 2|1|1'
