about: A semicolon at the end of a line, in any comment or string, ends nothing.
files:
  models/odd.sql: |
    {{ config(materialized=var('as'), post_hook="select 1 /* a /* b */ ;\n delete from kept;\n */, e'\\';\n'") }}
    select 6 -- it's one;
    /
    2 as n, /* a /* b */ ;
    delete from kept;
    */ e'\';
    ' as escaped, $tag$ ';
    $tag$ as tagged, 'x;
    go
    ' as "it's;
    "
    {% if is_incremental() %} where true {% endif %}
steps:
  - sql: create table kept as select 1 as id
  - run: "--vars '{as: table}'"
  - run: "--vars '{as: incremental}'"
  - query: select n::int, length(escaped), length(tagged), id from odd, kept
    rows: [3|3|4|1, 3|3|4|1]
