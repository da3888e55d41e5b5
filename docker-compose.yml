# python3 -m deploy.credentials && docker compose up --detach --build
# docs/deployment.md covers settings, Celery and S3.
name: aqdr

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-airflow: &airflow
  <<: *service
  build: .
  init: true
  user: airflow
  env_file: .env  # AQDR_* settings, S3 keys and Airflow connections
  environment:
    AQDR_DATA_DIR: ${AQDR_DATA_DIR:-/var/lib/aqdr}
    AIRFLOW_ADMIN_PASSWORD: ${AIRFLOW_ADMIN_PASSWORD:?run python3 -m deploy.credentials}
    AIRFLOW_HOME: /var/lib/airflow
    AIRFLOW__CORE__EXECUTOR: ${AIRFLOW_EXECUTOR:-LocalExecutor}
    AIRFLOW__CORE__PARALLELISM: ${AIRFLOW_PARALLELISM:-4}
    AIRFLOW__CORE__DAGS_FOLDER: /opt/aqdr/dags
    AIRFLOW__CORE__PLUGINS_FOLDER: /opt/aqdr/plugins
    AIRFLOW__CORE__LOAD_EXAMPLES: "False"
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "False"
    AIRFLOW__CORE__AUTH_MANAGER: airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__FERNET_KEY: ${AIRFLOW_FERNET_KEY:?run python3 -m deploy.credentials}
    AIRFLOW__API__SECRET_KEY: ${AIRFLOW_API_SECRET:?run python3 -m deploy.credentials}
    AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_JWT_SECRET:?run python3 -m deploy.credentials}
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://airflow:${POSTGRES_PASSWORD:?}@postgres:5432/airflow
    AIRFLOW__CELERY__RESULT_BACKEND: db+postgresql+psycopg://airflow:${POSTGRES_PASSWORD:?}@postgres:5432/airflow
    AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?}@redis:6379/0
    AIRFLOW__CELERY__WORKER_CONCURRENCY: "2"
    # A task whose worker died is retried after one minute of silence, not five.
    AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT: "60"
  volumes:
    - data:/var/lib/aqdr
    - logs:/var/lib/airflow/logs
  depends_on:
    init: {condition: service_completed_successfully}

x-check: &check
  interval: 1m
  timeout: 30s
  retries: 3
  start_period: 2m

services:
  postgres:
    <<: *service
    image: postgres:15
    user: postgres
    environment:
      POSTGRES_USER: airflow
      POSTGRES_DB: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run python3 -m deploy.credentials}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, airflow]
      interval: 5s

  init:
    <<: *airflow
    restart: "no"
    command:
      - sh
      - -ec
      - |
        airflow db migrate
        airflow users create --username admin --password "$$AIRFLOW_ADMIN_PASSWORD" \
          --role Admin --firstname Airflow --lastname Admin --email admin@example.org
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *airflow
    command: [airflow, api-server, --host, 0.0.0.0, --port, "8080"]
    ports: ["127.0.0.1:${AIRFLOW_PORT:-8080}:8080"]
    healthcheck:
      <<: *check
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.urlopen("http://127.0.0.1:8080/api/v2/monitor/health")

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
    healthcheck:
      <<: *check
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  scheduler:
    <<: *airflow
    command: [airflow, scheduler, --skip-serve-logs]
    healthcheck:
      <<: *check
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]
    depends_on: &served
      api-server: {condition: service_healthy}

  redis:
    <<: *service
    profiles: [celery]
    image: redis:7.2
    user: redis
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run python3 -m deploy.credentials}
    healthcheck:
      <<: *check
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s

  worker:
    <<: *airflow
    profiles: [celery]
    scale: 2
    command: [airflow, celery, worker, --skip-serve-logs]
    healthcheck:
      <<: *check
      test:
        - CMD-SHELL
        - >-
          celery --app airflow.providers.celery.executors.celery_executor.app
          inspect ping --timeout 10 --destination "celery@$$HOSTNAME"
    depends_on:
      <<: *served
      redis: {condition: service_healthy}

volumes:
  data:
  logs:
  postgres:
