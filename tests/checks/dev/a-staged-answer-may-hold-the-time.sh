# A staged run uses an answer that differs at each asking, and `jsonify` turns its cells into what JSON can hold.
model cells "{% if execute %}
  {% set found = run_query(\"select 1.50 as price, date '2020-01-02' as day, now() as asked_at\") %}
  select '{{ found.columns[0].data_type.jsonify(found[0][0]) }} {{ found.columns[1].data_type.jsonify(found[0][1]) }}' as line
{% endif %}"
{ delsert compile --staged && make -s -C target/postgres; } || fail 'the staged build failed'
expect 'select line from cells' '1.5 2020-01-02'
