PYTHON ?= python3
SIGNINGS ?= 2000
SEED ?= 0
MISHAPS ?= 2
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test test-slow simulate lint wheel-check bench spark

demo: .venv/.base
	$(BIN)/tieout demo

# Tests that start a process would each compile the source again where Python is told to write no bytecode.
test: .venv/.dev
	$(BIN)/python -m compileall -q src
	$(PYTEST) --dist worksteal -m "not slow"

test-slow: .venv/.dev
	$(PYTEST) --dist loadgroup -m slow

simulate: .venv/.base
	PYTHONPATH=tests $(BIN)/python -m simulator --signings $(SIGNINGS) --seed $(SEED) --mishaps $(MISHAPS)

lint: .venv/.dev .venv/.spark
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/sqlfluff lint src
	$(BIN)/lint-imports

wheel-check: .venv/.dev
	$(BIN)/python .ci/check_wheel.py

bench: .venv/.bench
	$(BIN)/python -m compileall -q src
	$(BIN)/python benchmarks/reconcile.py
	for name in forms importing proving closing small months review receipts matching book; do $(BIN)/python benchmarks/$$name.py || exit; done

spark: .venv/.spark

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'tieout needs Python 3.11 or later')"
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/.dev .venv/.spark .venv/.bench: .venv/.%: .venv/.base
	$(INSTALL) ".[$*]"
	touch $@
