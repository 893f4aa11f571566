select current_date as day, {{ function('doubled') }}(1) as two
