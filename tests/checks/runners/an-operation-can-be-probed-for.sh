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

for words in 'complie --stdout' 'compile --stdot' run-operation 'migrate --bsae x' migrat; do
  delsert $words 2>/dev/null | psql -X 2>/dev/null && fail "$words passed"
done
delsert run-operation --help >../said || fail 'there is no help'
lacks could_not_compile
