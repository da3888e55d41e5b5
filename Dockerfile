FROM python:3.11-slim-bookworm

COPY pyproject.toml README.md requirements.txt /tmp/aqdr/
COPY aqdr_tasks /tmp/aqdr/aqdr_tasks
RUN pip install --no-cache-dir --constraint /tmp/aqdr/requirements.txt "/tmp/aqdr[cluster]" \
    && rm -rf /tmp/aqdr

COPY dags /opt/aqdr/dags
COPY plugins /opt/aqdr/plugins
COPY deploy/certificates /opt/aqdr/certificates
# COPY keeps the modes of a clone, which may be private to its owner.
RUN chmod -R a+rX /opt/aqdr

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 50000 --create-home airflow \
    && install -d -o airflow -g airflow /var/lib/airflow /var/lib/airflow/logs /var/lib/aqdr
USER airflow
WORKDIR /var/lib/airflow
CMD ["airflow", "--help"]
