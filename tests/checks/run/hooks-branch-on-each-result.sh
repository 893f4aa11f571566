# An on-run-end hook tests, counts and quotes the results of a run in which nodes fail, warn and are skipped.
echo 'on-run-end: ["{{ journal(results) }}", "{{ tally(results) }}"]' >>dbt_project.yml
cat >macros/hooks.sql <<'SQL'
{% macro journal(results) %}
  insert into journal values
  {% for res in results if res.node.name[:6] != 'filler' %}
    ('{{ res.node.name }}', '{{ res.status | upper }}', {{ res.failures or 0 }}, {{ res.execution_time | round(2) }},
     '{{ res.message }}', '{{ res.message | replace("'", "''") }}', $${{ res.message }}$$,
     $${{ tojson(res.adapter_response) }}$$, {{ res.timing | length }}){{ ',' if not loop.last }}
  {% endfor %};
  {% for res in results %}
    {% if res.status == 'error' %}
      do $$ begin insert into notes values ('code', '{{ res.message }}'); end $$;
      {% do run_query("insert into notes values ('json', '" ~ tojson({'said': res.message}) ~ "')") %}
    {% endif %}
  {% endfor %}
{% endmacro %}

{% macro tally(results) %}
  {% set failed = results | selectattr('status', 'in', ['error', 'fail']) | list %}
  {% set seen = namespace(skipped=0, verdict='good', names='') %}
  {% set counts = {'success': 0, 'pass': 0} %}
  {% set warned = [] %}
  {% for res in results %}
    {% if res.status in counts %}
      {% do counts.update({res.status: counts[res.status] + 1}) %}
      {% continue %}
    {% elif res.status == 'skipped' %}
      {% set seen.skipped = seen.skipped + 1 %}
    {% elif res.status == 'warn' %}
      {% do warned.append(res.node.name) %}
    {% else %}
      {% set seen.verdict = 'bad' %}
      {% set seen.names = seen.names ~ '+' ~ res.node.name %}
    {% endif %}
  {% endfor %}

  {{ log('tally: ' ~ failed | length ~ ' failed of ' ~ results | length, info=true) }}
  {% for res in failed %}
    {{ log('number %d is %s, after %.1f s' % (loop.index, res.node.name, res.execution_time), info=true) }}
  {% else %}
    {{ log('all went well', info=true) }}
  {% endfor %}

  insert into notes values ('tally', '{{ counts.success }} {{ counts["pass"] }} {{ seen.skipped }} {{ seen.verdict }} '
    '{{ seen.names }} {{ warned | join("/") }} '
    '{{ results | map(attribute="failures") | select | sum }}');
  {% if failed %}
    insert into notes values
    {% for res in failed %} ('failed', '{{ res.node.name }}') {% if not loop.last %}, {% endif %} {% endfor %};
  {% endif %}
{% endmacro %}
SQL
sql 'create table journal (name text, status text, failures int, seconds float, a text, b text, c text, response jsonb, stages int);
     create table notes (kind text, note text); create table given (said text)'
sql "insert into given values (E'it''s '''' \$\$ \\\\''); drop table given; -- \$')"

model a_broken "{{ config(materialized='table') }} select said::int from given"
model below "select * from {{ ref('a_broken') }}"
model crates "{{ config(materialized='table') }} select generate_series(1, 3) as id"
for n in $(seq 20); do model "filler_$n" 'select 1 as id'; done
echo "select * from {{ ref('crates') }} where id > 1" >tests/fails.sql
echo "select * from {{ ref('crates') }} where id > 5" >tests/passes.sql
echo "{{ config(severity='warn') }} select * from {{ ref('crates') }} where id > 2" >tests/warns.sql

try --keep-going && fail 'the run exited 0'
says 'tally: 2 failed of 26' 'number 1 is a_broken, after [0-9]+\.[0-9] s' 'number 2 is fails'
lacks 'all went well' 'left out'
expect "select name, status, failures, stages, response ->> 'rows_affected' from journal order by 1" \
  'a_broken|ERROR|0|2| below|SKIPPED|0|0| crates|SUCCESS|0|2|3 fails|FAIL|2|2|1 passes|PASS|0|2|1 warns|WARN|1|2|1'
expect "select a from journal where name <> 'a_broken' order by name" \
  'None SELECT 3 Got 2 results, configured to fail if != 0 None Got 1 result, configured to warn if != 0'
expect "select a = b, a = c, strpos(a, said) > 0 from journal, given where name = 'a_broken'" 't|t|t'
expect "select kind from notes, journal
        where a = case kind when 'json' then note::json ->> 'said' else note end order by 1" 'code json'
expect "select note from notes where kind in ('tally', 'failed') order by kind, note" \
  'a_broken fails 21 1 1 bad +a_broken+fails warns 3'

sql 'truncate journal, notes'
build --keep-going -s crates passes --indirect-selection empty
says 'tally: 0 failed of 2' 'all went well'
expect 'select note from notes' '1 1 0 good 0'
