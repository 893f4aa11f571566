about: dbt's macros compare lists of columns, and `noop_statement` stores a result without running its SQL.
files:
  models/facts.sql: |
    {% set new = [api.Column('id', 'bigint'), api.Column('Name', 'text')] %}
    {% set old = [api.Column('id', 'integer')] %}
    {% call noop_statement('skipped', 'nothing to do', 'SKIP', 0) %} drop table no_such {% endcall %}
    select '{{ get_list_of_column_names(diff_columns(new, old)) | join }}' as added,
           '{{ diff_column_data_types(new, old)[0].new_type }}' as changed,
           '{{ get_merge_update_columns(none, ["name"], new) | length }}' as updated,
           '{{ get_list_of_column_names(get_column_schema_from_query("select 1 as a, 2 as b")) | join }}' as shape,
           '{{ load_result("skipped").response.code }}' as code
steps:
  - run:
  - query: select * from facts
    rows: [Name|bigint|1|ab|SKIP]
