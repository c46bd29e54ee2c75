# Everything here needs only Python 3.11 or later and make. Set-up goes into .venv.

PYTHON ?= python3
BIN := .venv/bin
FOLDERS := analytics api cli cypher engine loaders model report web

# A strict editable install links each file, so it is redone when files come or go.
FILES := $(shell find $(FOLDERS) -type f -not -path '*/__pycache__/*' | sort | cksum | cut -d' ' -f1)
LINKED := .venv/linked-$(FILES)
INSTALL := $(BIN)/uv pip install --quiet --system-certs
# Python that may not keep bytecode would compile every library at every start.
INSTALL += $(if $(PYTHONDONTWRITEBYTECODE),--compile-bytecode)
# Two workers share one Neo4j. Each takes whole files, whose tests share fixtures.
WORKERS ?= 2
PARALLEL := --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder

.PHONY: install demo test test-slow test-lowest test-newest faults limits upgrade fuzz lint bench

install: $(LINKED)

demo: $(LINKED)
	$(BIN)/guildgraph demo

test: $(LINKED) .venv/group-dev
	$(BIN)/pytest $(PARALLEL) -m "not slow" $(TESTS)

test-slow: $(LINKED) .venv/group-dev
	$(BIN)/pytest $(PARALLEL) -m slow $(TESTS)

# The built package, with the oldest version of each dependency that pyproject.toml allows.
test-lowest: | $(BIN)/uv
	rm -rf build/lib build/lowest
	$(BIN)/uv venv --quiet --python $(BIN)/python build/lowest
	$(INSTALL) --python build/lowest --resolution lowest-direct --all-extras --requirements pyproject.toml
	$(INSTALL) --python build/lowest --group test --reinstall-package guildgraph .
	build/lowest/bin/pytest $(PARALLEL) -m "not slow" $(TESTS)

# The latest calendar release of Neo4j, or the one that NEO4J names.
test-newest: $(LINKED) .venv/group-dev
	PYTHONPATH=tests $(BIN)/python -m support.newest_neo4j "$(NEO4J)" $(PARALLEL) $(TESTS)

fuzz: $(LINKED) .venv/group-dev
	GUILDGRAPH_FUZZ=20000 $(BIN)/pytest tests/loaders/test_fuzz.py

faults: $(LINKED) .venv/group-dev
	GUILDGRAPH_FAULTS=50 $(BIN)/pytest tests/api/test_faults.py

limits: $(LINKED) .venv/group-dev
	GUILDGRAPH_LIMITS=1 $(BIN)/pytest tests/api/test_small_server.py

# Each earlier release writes a store and a backup afresh, and this one upgrades the store.
RELEASE_1 := 6575206
RELEASE_2 := 384b4f7
upgrade: upgrade-1 upgrade-2

upgrade-%: $(LINKED) .venv/group-dev build/release-%/.venv
	rm -rf build/release-$*/home
	GUILDGRAPH_HOME=build/release-$*/home env -u NEO4J_URI build/release-$*/.venv/bin/python -P \
		tests/support/old_store.py build/format-$*.dump
	GUILDGRAPH_OLD_HOME=build/release-$*/home $(BIN)/pytest tests/upgrade/test_format_$*.py

.PRECIOUS: build/release-%/.venv
build/release-%/.venv:
	mkdir -p $(@D)
	git archive $(RELEASE_$*) | tar -x -C $(@D)
	$(MAKE) -C $(@D) install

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
	$(INSTALL) --python .venv --editable . --reinstall-package guildgraph --config-settings editable_mode=strict
	rm -f .venv/linked-*
	touch $@

.venv/group-%: pyproject.toml | $(BIN)/uv
	$(INSTALL) --python .venv --requirements pyproject.toml --all-extras --group $*
	touch $@
