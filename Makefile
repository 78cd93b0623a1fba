PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint commands docs

run: .venv/run.ready
	$(BIN)/rulerec app

# Two workers with threads of their own would fight for the cores.
test: .venv/test.ready
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/test.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Runs the commands and benchmarks that the docs give, on tiny inputs.
commands: .venv/peers.ready
	$(BIN)/python -m scripts.check_commands

docs: .venv/test.ready
	$(BIN)/python -m scripts.make_reference

$(BIN)/python:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'rulerec needs Python 3.11 or later: make run PYTHON=python3.11' or 0)"
	$(PYTHON) -m venv .venv

.venv/run.ready: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install -e .
	touch $@

# The browser tests use the Chromium on PATH, or else one that Playwright downloads.
.venv/test.ready: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install -e ".[dev]"
	command -v chromium || $(BIN)/playwright install --with-deps chromium
	touch $@

.venv/peers.ready: benchmarks/requirements.txt .venv/test.ready
	$(BIN)/pip install -r benchmarks/requirements.txt
	touch $@
