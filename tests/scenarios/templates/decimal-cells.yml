about: Numeric and float cells of a result are decimals, and integer cells are integers. One probe answers both queries.
not_on:
  sqlite: It has no decimal type.
files:
  models/sums.sql: |
    {% if execute %}
      {% set rates = run_query('select price, share, units from rates order by units') %}
      {% set prices = rates.columns[0].values() %}
      {% set size = 'large' if prices | max > 1 else 'small' %}
      {% set least = run_query('select units from rates order by units').rows | map(attribute=0) | min %}
      select '{{ prices | sum }}' as total, '{{ rates.columns[1].values() | sum }}' as shares,
        '{{ (prices[1] / 2) | round(2) }}' as half, '{{ rates[1][2] / least }}' as units, '{{ size }}' as size
    {% endif %}
steps:
  - sql: |
      create table rates (price decimal(6, 2), share double precision, units int);
      insert into rates values (0.10, 0.1, 2), (5.35, 0.2, 3);
  - probe: delsert-catalog.json
  - run:
  - query: select total, shares, half, units, size from sums
    rows: ["5.45|0.3|2.68|1.5|large"]
  - write:
      models/sums.sql: |
        {% if execute %}
          select {{ run_query('select price, share, units from rates order by units')[0][0] * 1.5 }} as price
        {% endif %}
  - run:
    fails: [sums, Decimal and float]
