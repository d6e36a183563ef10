# Every target does its own set-up. Options: make run DATA=path HOST=address PORT=number
# They are set here so that a variable of the same name in the shell, as HOST often is, is ignored.
DATA :=
HOST :=
PORT :=
VENV := .venv
STATE := .stack
PARTS := accuracy diarists order tastes likes events asking dials speed
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)

BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# Many tests mostly wait for their servers, so four at once suit even two cores. Each takes whole files,
# to set up a file's servers once, in conftest.py's order. OpenBLAS's idle threads must sleep, not spin.
PYTEST = OPENBLAS_THREAD_TIMEOUT=4 $(BIN)/python -m pytest --quiet --numprocesses 4 --dist loadfile --no-loadscope-reorder
OPTIONS = $(if $(DATA),--data "$(DATA)") $(if $(HOST),--host "$(HOST)") $(if $(PORT),--port "$(PORT)")

.PHONY: run stack test faults lint bench

run: $(VENV)/.installed-run
	@exec $(BIN)/python manage.py demo $(OPTIONS)

stack: $(VENV)/.installed-stack
	@exec $(BIN)/python -m devtools.stack --state "$(STATE)" $(OPTIONS)

test: $(VENV)/.installed-dev
	$(PYTEST)
	@if $(BIN)/python -m devtools.stack --check || [ -n "$$CI" ]; then \
		echo "The database tests again, on PostgreSQL and Redis:"; \
		RECSITE_TEST_DATABASE=postgres $(PYTEST) -m database; \
	else \
		echo "SKIPPED: the second run of the database tests, on PostgreSQL and Redis."; \
	fi

faults: $(VENV)/.installed-dev
	$(PYTEST) tests/faults

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	@# mypy loads the settings, which must not meet the developer's own site.
	DATABASE_URL= REDIS_URL= RECSITE_DATA_DIR=.mypy_cache/site $(BIN)/mypy

# The peers get an environment of their own. OpenBLAS is left to choose the best code for this processor.
bench:
	@$(MAKE) --no-print-directory VENV=.venv-bench .venv-bench/.installed-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE .venv-bench/bin/python -m benchmarks $(PARTS)

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Error: recsite needs Python 3.11 or later on PATH." >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed-run: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing recsite into $(VENV)"
	@$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing recsite and its $* tools into $(VENV)"
	@$(INSTALL) --editable ".[$*]"
	@touch $@ $(VENV)/.installed-run
