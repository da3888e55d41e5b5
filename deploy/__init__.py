"""Ways to start Airflow with the DAGs."""
