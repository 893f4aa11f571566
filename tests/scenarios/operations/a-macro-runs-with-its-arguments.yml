about: An operation runs its macro's statements and no hook, and takes its arguments as data.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-start: ["{{ 'delete from notes' if flags.WHICH != 'build' }}"]
    on-run-end: ["{{ 'delete from notes' if flags.WHICH != 'build' }}"]
  packages.yml: "packages: [{local: dbt_packages/tools}]"
  dbt_packages/tools/dbt_project.yml: "name: tools"
  dbt_packages/tools/macros/note.sql: |
    {% macro note(text) %}{% do run_query(tools.insertion(text)) %}{% endmacro %}
    {% macro insertion(text) %}insert into notes values ('{{ text }}'){% endmacro %}
  models/kettles.sql: "{{ config(materialized='table') }} select 1 as id"
  macros/operations.sql: |
    {% macro bump(by, start=10) %}
      {% call statement('bump') %}update {{ ref('kettles') }} set id = id + {{ by + start }}{% endcall %}
      {% do tools.note(flags.WHICH) %}
    {% endmacro %}

    {% macro trim_above(most) %}
      {% set top = run_query('select max(id) from ' ~ ref('kettles') ~ ' where id > ' ~ most).columns[0].values()[0] %}
      {% if top is not none %}{% do run_query('update ' ~ ref('kettles') ~ ' set id = ' ~ most) %}{% endif %}
    {% endmacro %}

    {% macro only_text() %}delete from notes{% endmacro %}
steps:
  - sql: create table notes (body varchar(40))
  - run:
  - operation: "bump --args '{by: 2}'"
  - operation: "tools.note --args '{text: \"{{ 1 + 1 }}\"}'"
  - operation: "note --args '{text: bare}'"
  - operation: only_text
    says: [does not run what its macro gives]
  - query: select body from notes
    rows: ["run-operation", "{{ 1 + 1 }}", "bare"]
  # The other engines cannot fetch a value for any statement, and need a probe.
  - operation: "trim_above --args '{most: 20}'"
    only: [postgres, mysql]
  - query: select id from kettles
    rows: ["13"]
  - operation: "trim_above --args '{most: 5}'"
    only: [postgres, mysql]
  - query: select id from kettles
    rows: ["5"]
    only: [postgres, mysql]
  - operation: only_txet
    fails: ["did you mean `only_text`"]
  - operation: "bump --args '[2]'"
    fails: ["--args '{name: value}'"]
  - operation: "bump --args '{by: 2, strat: 1}'"
    fails: ["did you mean `start`"]
