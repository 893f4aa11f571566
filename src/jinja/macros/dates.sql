The macros that compute dates while the template renders.

{% macro convert_datetime(date_str, date_fmt) %}
  {% set message = "the date '%s' is not in the format '%s'" % (date_str, date_fmt) %}
  {{ return(try_or_compiler_error(message, modules.datetime.datetime.strptime, date_str.strip(), date_fmt)) }}
{% endmacro %}

Both ends are included. Without a format for them, the days are given as times.
{% macro dates_in_range(start_date_str, end_date_str=none, in_fmt='%Y%m%d', out_fmt='%Y%m%d') %}
  {% set first = convert_datetime(start_date_str, in_fmt) %}
  {% set last = first if end_date_str is none else convert_datetime(end_date_str, in_fmt) %}
  {% if last < first %}
    {{ exceptions.raise_compiler_error('the start date %s is after the end date %s' % (first, last)) }}
  {% endif %}

  {% set days = [] %}
  {% for offset in range((last - first).days + 1) %}
    {% set day = first + modules.datetime.timedelta(days=offset) %}
    {% do days.append(day.strftime(out_fmt) if out_fmt else day) %}
  {% endfor %}
  {{ return(days) }}
{% endmacro %}

{% macro partition_range(raw_partition_date, date_fmt='%Y%m%d') %}
  {% set ends = (raw_partition_date | string).split(',') %}
  {% if ends | length > 2 %}
    {{ exceptions.raise_compiler_error('expected one date, or two with a comma between: ' ~ raw_partition_date) }}
  {% endif %}
  {{ return(dates_in_range(ends[0], ends[-1], date_fmt)) }}
{% endmacro %}

{% macro py_current_timestring() -%}
  {{ modules.datetime.datetime.now().strftime('%Y%m%d%H%M%S%f') }}
{%- endmacro %}
