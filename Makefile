PYTHON ?= python3
NEWEST ?= python3.15
VENV ?= .venv
BIN := $(VENV)/bin

# The large extras are byte-compiled as they are used, which halves the time to install them.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-lowest test-newest sweeps lint benchmarks

demo: $(VENV)/installed
	$(BIN)/hardwire compile examples/tcp.yaml -o demo.safetensors
	$(BIN)/hardwire verify demo.safetensors
	$(BIN)/hardwire run demo.safetensors 'connect SYN+ACK close ACK FIN timeout' --trace

test: $(VENV)/installed-test
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadgroup

# Each version that pyproject.toml gives as a minimum is installed exactly. transformers is left
# out, as it needs later versions of several others.
test-lowest:
	$(PYTHON) -m venv $(VENV)-lowest
	grep -vE '^(requires|transformers)' pyproject.toml | grep -oE '[]a-z[-]+>=[0-9][0-9a-z.]*' \
		| sed 's/>=/==/' > $(VENV)-lowest/pins.txt
	$(VENV)-lowest/bin/python -m pip install -q --no-compile -r $(VENV)-lowest/pins.txt -e .
	$(VENV)-lowest/bin/python -m pytest -q $(TESTS)

# The regex reader uses a private module of Python's. torch is left out, as it follows a new Python late.
test-newest: TESTS ?= tests/formats tests/automata tests/encodings tests/simulation tests/test_hosts.py
test-newest:
	$(NEWEST) -m venv $(VENV)-newest
	$(VENV)-newest/bin/python -m pip install -q --no-compile -U -e '.[aalpy,hypothesis,sat]' automata-lib psutil pytest
	$(VENV)-newest/bin/python -m pytest -q $(TESTS)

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
