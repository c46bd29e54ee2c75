# Everything here needs only Python 3.11 or later and make. Set-up goes into .venv.

PYTHON ?= python3
BIN := .venv/bin
FOLDERS := analytics api cli cypher loaders model report

# A strict editable install links each file, so it is redone when files come or go.
FILES := $(shell find $(FOLDERS) -type f -not -path '*/__pycache__/*' | sort | cksum | cut -d' ' -f1)
LINKED := .venv/linked-$(FILES)
INSTALL := $(BIN)/uv pip install --quiet --system-certs --python $(BIN)/python
# Python that may not keep bytecode would compile every library at every start.
INSTALL += $(if $(PYTHONDONTWRITEBYTECODE),--compile-bytecode)
# Two workers share one Neo4j. Each takes whole files, whose tests share fixtures.
WORKERS ?= 2
PYTEST := $(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder

.PHONY: install demo test faults lint bench

install: $(LINKED)

demo: $(LINKED)
	$(BIN)/guildgraph demo

test: $(LINKED) .venv/group-dev
	$(PYTEST)

faults: $(LINKED) .venv/group-dev
	GUILDGRAPH_FAULTS=50 $(BIN)/pytest tests/api/test_faults.py

lint: $(LINKED) .venv/group-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(LINKED) .venv/group-dev .venv/group-bench
	$(BIN)/python -m benchmarks $(BENCH)

$(BIN)/uv:
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed.")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(LINKED): pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable . --reinstall-package guildgraph --config-settings editable_mode=strict
	rm -f .venv/linked-*
	touch $@

.venv/group-%: pyproject.toml | $(BIN)/uv
	$(INSTALL) --requirements pyproject.toml --all-extras --group $*
	touch $@
