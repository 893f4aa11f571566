about: A test that prints its rows only when it finds some compiles without a warning.
dbt: It prints the rows.
files:
  tests/no_debts.sql: |
    {% set debts = 'select amount from balances where amount < 0' %}
    {% if execute %}
      {% set found = run_query(debts) %}
      {% if found.rows | length > 0 %}{% do found.print_table() %}{% endif %}
    {% endif %}
    {{ debts }}
steps:
  - sql: create table balances as select 1 as amount
  - run: --warn-error
    never_says: [print_table]
  - sql: insert into balances values (-1)
  - run:
    fails: [no_debts, "cannot show the rows of `print_table`"]
