# A project whose models are shaped by the rows of the one before: inbox -> colours -> wide -> wider.
table="{{ config(materialized='table') }}"
pivot() {
  echo "$table select 1 as id {% if execute %}
    {% for row in run_query('select distinct $1 from ' ~ ref('$2') ~ ' order by 1') %}, '{{ row[0] }}_ish' as {{ row[0] }}{% endfor %}
    {% endif %} from {{ ref('$2') }} limit 1"
}
model colours "$table select * from inbox"
model wide "$(pivot colour colours)"
model wider "$(pivot red wide)"
model ticks "{{ config(materialized='incremental') }} select 1 as id"

staged() { delsert compile --staged "$@" >../said 2>&1 || fail "the compile failed: $(cat ../said)"; }
try_make() { make -s -C target/postgres "$@" >../said 2>&1; }
run_make() { try_make "$@" || fail "make $* failed: $(tail -n 12 ../said)"; }
make_fails() { ! try_make "$@" || fail "make $* succeeded"; }
