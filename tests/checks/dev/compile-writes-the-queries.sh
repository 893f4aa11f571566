# Each bare query gets a file, which goes when the query does.
mkdir analyses
model base "{{ config(materialized='ephemeral') }} select generate_series(1, 3) as id"
model above "{{ config(materialized='ephemeral') }} select id from {{ ref('base') }}"
model totals "{{ config(materialized='incremental') }} select id from {{ ref('above') }} {% if is_incremental() %} where id > 2 {% endif %}"
model stamped "select 'now' as at"
echo "{{ config(limit=1) }} select id from {{ ref('base') }}" >tests/few.sql
echo "select max(id) from {{ ref('base') }}" >analyses/report.sql
echo "select * from {{ ref('nothing') }}" >analyses/broken.sql
queries=target/postgres/.queries
compiled() { delsert compile --warn-error "$@" 2>../said || fail "$(cat ../said)"; }
holds_files() { got=$(find $queries -type f -printf '%f\n' | LC_ALL=C sort | xargs); [ "$got" = "$1" ] || fail "the files are $got"; }
gives() { [ "$(psql -XqAt -f $queries/$2 | xargs)" = "$1" ] || fail "$2 gives other rows"; }

compiled
says 'analysis `broken` gets no file'
holds_files 'above.sql base.sql few.sql report.sql stamped.sql totals.incremental.sql totals.sql'
gives '1 2 3' models/above.sql
gives '1 2 3' models/totals.sql
gives 3 models/totals.incremental.sql
gives 1 tests/few.sql
gives 3 analyses/report.sql
[ "$(ls target)" = postgres ] || fail 'it wrote outside its folder'
(shopt -s globstar; ls target/postgres/**/*.sql) >../said; lacks queries report

model stamped "select '{{ run_started_at }}' as at"
rm tests/few.sql
compiled -s stamped
holds_files 'above.sql base.sql report.sql totals.incremental.sql totals.sql'
compiled -s totals report -t prod
holds_files 'report.sql totals.incremental.sql totals.sql'

# A catalog from before the table existed would give a later run no columns.
model wide "{{ config(materialized='incremental') }} select * from outside
{% if is_incremental() %} where true {% for c in adapter.get_columns_in_relation(this) %} and {{ c.name }} > 0 {% endfor %} {% endif %}"
echo 'create table public.outside (like other);' >../dump.sql
compiled -s wide --catalog ../dump.sql
holds_files wide.sql
