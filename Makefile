PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# The large extras are byte-compiled as they are used, which halves the time to install them.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test sweeps lint benchmarks

demo: $(VENV)/installed
	$(BIN)/hardwire compile examples/tcp.yaml -o demo.safetensors
	$(BIN)/hardwire verify demo.safetensors
	$(BIN)/hardwire run demo.safetensors 'connect SYN+ACK close ACK FIN timeout' --trace

test: $(VENV)/installed-test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadgroup

sweeps: $(VENV)/installed-test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadgroup -m sweep

lint: $(VENV)/installed-test $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: $(VENV)/installed-benchmarks
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --no-compile -e '.[$*]'
	touch $@
