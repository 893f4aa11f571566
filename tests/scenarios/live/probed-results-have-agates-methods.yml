about: A probed result can be renamed, cut, sorted and grouped, and its tied groups keep one order.
files:
  models/facts.sql: |
    {% if execute %}
      {% set found = run_query("select k, n, n from raw_pairs order by 2") %}
      {% set lower = found.rename(["K", "N", "M"] | map("lower")) %}
      select '{{ found.column_names | join(" ") }} {{ lower.exclude("n").column_names | join(" ") }}' as names,
        '{% for k, rows in found.group_by("k").items() %}{{ k }}{{ rows | length }}{% endfor %}' as grouped,
        '{{ found.order_by(["k", "n"], reverse=true).limit(2).select("n").columns[0] | join }}' as cut,
        '{{ found.distinct("k").columns["n"].values_sorted() }}' as firsts
    {% endif %}
  models/tied.sql: |
    {% set tied = run_query("select k from raw_pairs where n > 1 group by k order by count(*) desc") %}
    select '{{ tied.columns[0] | join if execute }}' as tied
steps:
  - sql: create table raw_pairs (k varchar(3), n int); insert into raw_pairs values ('b', 1), ('b', 2), ('a', 3);
  - probe: delsert-catalog.json
  - run:
  - query: select * from facts, tied
    rows: ["k n n_2 k m|b2a1|21|[1, 3]|ab"]
