# Every target installs what it needs into .venv. docs/developing.md describes them.

PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test lint bench drill constraints

run: .venv/has-site
	@exec $(BIN)/upcard serve --demo --port $(PORT) $(ARGS)

# Tests start hundreds of processes, which should not each compile the project. They use schemathesis only as a command.
test: .venv/has-dev $(if $(shell command -v npm),.venv/provider/made)
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -p no:schemathesis --numprocesses auto --maxprocesses 8 --dist loadfile \
		-m "not slow" $(ARGS)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/upcard makemigrations --check --dry-run --settings tests.settings

bench: .venv/has-dev .venv/has-bench
	$(BIN)/python -m benchmarks $(ARGS)

drill: .venv/has-dev
	$(BIN)/pytest drills $(ARGS)

constraints:
	@sh scripts/make-venv build/newest
	build/newest/bin/python -m pip install --quiet --editable '.[dev,bench]'
	head -n 1 constraints.txt > build/constraints.txt
	build/newest/bin/python -m pip freeze --exclude-editable >> build/constraints.txt
	mv build/constraints.txt constraints.txt

.venv/made:
	@sh scripts/make-venv .venv
	@touch $@

# The OpenID Connect provider against which signing in is tested.
.venv/provider/made: tests/accounts/provider/package-lock.json | .venv/made
	@mkdir -p $(@D) && cp tests/accounts/provider/package*.json $(@D)
	@npm ci --prefix $(@D) --silent --ignore-scripts --no-audit --no-fund
	@touch $@

.venv/has-site: .venv/made pyproject.toml constraints.txt
	@echo "Installing Upcard into .venv. The first time, this takes about a minute."
	@$(INSTALL) --editable .
	@touch $@

.venv/has-dev .venv/has-bench: .venv/has-%: .venv/made pyproject.toml constraints.txt
	@echo "Installing Upcard and its $* packages into .venv."
	@$(INSTALL) --editable '.[$*]'
	@touch $@ .venv/has-site
