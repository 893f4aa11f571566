{% macro pair(a, b=a) %}{{ a }}:{{ b }}{% endmacro %}
{% macro rest(a) %}{{ a }}{{ varargs }}{{ kwargs }}{% endmacro %}
{% macro same(a) %}dropped{{ return(a) }}{% endmacro %}
{% macro wrap() %}({{ caller() }}){% endmacro %}
{% macro each(items) %}{% for item in items %}{{ caller(item) }};{% endfor %}{% endmacro %}
