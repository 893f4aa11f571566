# An operation that loops over a query's rows gets them from its own probe. Bad usage fails the pipe.
sql "create table doomed as select 'a' as name union select 'b'; create table a (id int); create table b (id int)"
cat >macros/sweep.sql <<'SQL'
{% macro sweep() %}
  {% for row in run_query('select name from doomed order by 1') %}
    {% do run_query('drop table ' ~ row[0]) %}
  {% endfor %}
{% endmacro %}
SQL
{ delsert run-operation sweep | psql -X; } >../said 2>&1 && fail 'it ran without the rows'
says '--probe'
delsert run-operation sweep --probe | psql -X >../rows.json || fail 'the probe failed'
delsert run-operation sweep --catalog ../rows.json | psql -X || fail 'the operation failed'
expect "select count(*) from pg_tables where tablename in ('a', 'b')" 0

model kettles 'select 1 as id, 2 as litres'
build
cat >macros/list.sql <<'SQL'
{% macro note_columns() %}
  {% for column in adapter.get_columns_in_relation(ref('kettles')) %}
    {% do run_query("insert into doomed values ('" ~ column.name ~ "')") %}
  {% endfor %}
{% endmacro %}
SQL
delsert run-operation note_columns --probe | psql -X >../columns.json || fail 'the probe failed'
delsert run-operation note_columns --catalog ../columns.json | psql -X || fail 'the operation failed'
expect 'select name from doomed order by 1' 'a b id litres'

for words in 'complie --stdout' 'compile --stdot' 'compile -stdout' run-operation 'migrate --bsae x' migrat; do
  delsert $words 2>/dev/null | psql -X 2>/dev/null && fail "$words passed"
done
delsert run-operation --help >../said || fail 'there is no help'
lacks could_not_compile
