{% if execute %}{{ print('GRAPH ' ~ tojson(graph)) }}{% endif %} select 1
