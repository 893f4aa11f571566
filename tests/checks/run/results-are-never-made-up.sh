# `results` has dbt's values. Where a way of running cannot know them, or a script cannot compute with them, that is an error.
# needs_postgres: {version: 15}
echo 'on-run-end: "{{ hook() }}"' >>dbt_project.yml
hook() { echo "{% macro hook() %} $1 {% endmacro %}" >macros/hook.sql; }
each() { hook "{% for res in results %} $1 {% endfor %}"; }
refused() { delsert compile --stdout "$@" >/dev/null 2>../said && fail "it compiled with $*"; }
sql 'create table journal (said text)'

printf 'id\n1\n2\n' >seeds/codes.csv
model appended "{{ config(materialized='incremental') }} select * from {{ ref('codes') }}"
model merged "{{ config(materialized='incremental', unique_key='id', incremental_strategy='merge') }}
              select * from {{ ref('codes') }}"
model seen 'select 1 as id'
each "{% set fields = res.to_dict() %}
  {% set line = [res.node.name, fields.message, fields.adapter_response.code, res.adapter_response.rows_affected] | join('/') %}
  {% if line != '' and (res.timing | selectattr('name', 'eq', 'execute') | first).completed_at >= res.timing[0].started_at %}
    insert into journal values ('{{ line }}');
  {% endif %}"
build
expect 'select * from journal order by 1' \
  'appended/SELECT 2/SELECT/2 codes/INSERT 2/INSERT/2 merged/SELECT 2/SELECT/2 seen/CREATE VIEW/CREATE VIEW/-1'
sql 'truncate journal'
delsert compile -s appended merged && make -s -C target/postgres >../said 2>&1 || fail "make failed: $(tail -n 3 ../said)"
expect 'select * from journal order by 1' 'appended/INSERT 0 2/INSERT/2 merged/MERGE 2/MERGE/2'
build --dry-run

psql -X -v ON_ERROR_STOP=1 -f "$(find target/postgres -name '*on-run-end*.sql')" >../said 2>&1 && fail 'the hook ran alone'
says 'has no row for model.shop.appended' 'Run the hook with its nodes'
refused --plain; says 'only the run knows' 'leave out --plain'
refused --standalone; says 'standalone scripts record no run'
refused --dialect sqlite -s appended; says 'a script for sqlite cannot read them'

# Text that holds the run's id can be told from no text, so the id stays that of the run.
hook "{% set line %} insert into journal values ('{{ invocation_id }}') {% endset %} {{ line if line != '' }}"
sql 'truncate journal'
delsert compile --stdout >../run.sql && psql -X <../run.sql && psql -X <../run.sql || fail 'the run failed'
expect 'select count(distinct said) from journal' 2

for n in $(seq 20); do model "filler_$n" 'select 1 as id'; done
each "insert into journal values ({{ res.message }});"
refused --keep-going; says 'outside quotes'
hook "{% for res in results | sort(attribute='execution_time') %} insert into journal values ('{{ res.node.name }}'); {% endfor %}"
refused; says 'cannot compute `sort`' dbt_project.yml
each "{% if res.status == 'error' %} {% break %} {% endif %} insert into journal values ('a');"
refused --keep-going; says 'more than 16 paths' '`break`'
sql 'truncate journal'
model broken "{{ config(materialized='table') }} select 1 / 0 as id"
try --keep-going -s broken filler_1 && fail 'the run exited 0'
expect 'select count(*) from journal' 0

each "{% if res.status == 'error' %} {{ exceptions.raise_compiler_error('look at ' ~ res.node.name) }} {% endif %}"
try --keep-going && fail 'the run exited 0'
says 'ERROR: +look at broken'
build --keep-going --exclude broken

printf 'models: {+meta: {delsert: {record_runs: false}}}\n' >>dbt_project.yml
refused --keep-going; says '`record_runs` is false'
each "{{ log(res.node.name ~ ' took ' ~ res.execution_time, info=true) }}"
build --exclude broken; says 'lines that this hook logs are left out'; lacks ' took '
