# A hook that tests each of many results reads the record once, and its script grows with their number.
echo 'on-run-end: "{{ journal(results) }}"' >>dbt_project.yml
cat >macros/journal.sql <<'SQL'
{% macro journal(results) %}
  {% set counts = namespace(built=0) %}
  create table journal (name, place) as values
  {% for res in results | rejectattr('status', 'eq', 'error') %}
    {% if res.status == 'success' %} {% set counts.built = counts.built + 1 %} {% endif %}
    ('{{ res.node.name }}', {{ loop.index }}) {{ ',' if not loop.last }}
  {% endfor %};
  {% if execute %}
    {% set seconds = results | sum(attribute='execution_time') %}
    {{ log('{} built, {:>8}, {:.1f} s'.format(counts.built, results[0].status, seconds), true) }}
  {% endif %}
{% endmacro %}
SQL
size() { delsert compile --stdout --keep-going "$@" | wc -c; }

for n in $(seq 60); do model "first_$n" 'select 1 as id'; model "second_$n" 'select 1 as id'; done
half=$(size -s 'first_*')
[ "$(size)" -lt $((half * 22 / 10)) ] || fail 'the script more than doubled'
[ "$(delsert compile --stdout --keep-going | grep -c 'results := ')" = 1 ] || fail 'the record is not read once'

model z_broken "{{ config(materialized='table') }} select 1 / 0 as id"
try --keep-going && fail 'the run exited 0'
says '120 built,  success, [0-9]+\.[0-9] s'
expect 'select count(*), count(distinct place), max(place) from journal' '120|120|120'
