# Each target does its own set-up, in .venv. All it needs is Python 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode

.PHONY: demo run test lint airflow bench-env requirements

demo: .venv/.core  ## The whole pipeline, on simulated feeds
	$(BIN)/aqdr demo

run: .venv/.core  ## One cycle on the live feeds
	$(BIN)/aqdr run

test: .venv/.all
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

airflow: .venv/.all  ## Airflow on SQLite, with the DAGs ready
	$(BIN)/python -m deploy.local

bench-env: $(BIN)/uv  ## The peers. fancyimpute needs an older scikit-learn, so it lives apart.
	$(PYTHON) -m venv --without-pip .venv-bench .venv-softimpute
	$(INSTALL) --python .venv-bench --editable . --requirements benchmarks/requirements.txt
	$(INSTALL) --python .venv-softimpute --editable . \
		--requirements benchmarks/requirements-softimpute.txt

requirements: $(BIN)/uv  ## Pin again, after a change to pyproject.toml
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--quiet --no-annotate --custom-compile-command "make requirements" -o requirements.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.core: pyproject.toml requirements.txt | $(BIN)/uv
	$(INSTALL) --python .venv --constraints requirements.txt --editable .
	touch $@

.venv/.all: pyproject.toml requirements.txt | $(BIN)/uv
	$(INSTALL) --python .venv --requirements requirements.txt --editable .
	touch $@ .venv/.core
