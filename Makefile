# Beam has no build for a newer Python than this.
PYTHON ?= python$(shell cat .python-version)
VENV := .venv
BIN := $(VENV)/bin

.PHONY: install demo test test-slow test-install test-cluster lint bench accuracy builtin clean

install: $(VENV)/installed

demo: install
	$(BIN)/tagbeam demo

test: install
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal

# The fuzzer, long runs of nights, and the floors of accuracy on the corpora in $TAGBEAM_CORPORA.
test-slow: install
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile -m slow

# Installs the last commit into a new environment, from a wheel and from a git URL.
test-install: install
	$(BIN)/pytest -q -m install

# Needs Linux, Maven, Go, and Java 17 for Spark 3. The tests start and stop the cluster.
test-cluster: install
	PYTHON=$(PYTHON) deploy/cluster/cluster.sh install
	$(BIN)/pytest -q -m cluster

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Both read the corpora in $TAGBEAM_CORPORA.
bench: install $(VENV)/peers-installed
	$(BIN)/python benchmarks/speed.py

accuracy: install $(VENV)/peers-installed
	$(BIN)/python benchmarks/accuracy.py
	$(BIN)/python benchmarks/case.py
	$(BIN)/python benchmarks/splitting.py
	$(BIN)/python benchmarks/layers.py
	$(BIN)/python benchmarks/untagged.py

# Trains builtin:en anew, from the training file in $TAGBEAM_CORPORA.
builtin: install
	$(BIN)/tagbeam train "$(TAGBEAM_CORPORA)"/en_ewt-train.conllu* --hide-addresses -o hmmcore/model/builtin/en.hmm

clean:
	deploy/cluster/cluster.sh stop
	rm -rf $(VENV) .cluster build dist *.egg-info hmmcore/__pycache__

$(VENV)/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || { echo 'tagbeam needs Python 3.14. Name it, as in: make demo PYTHON=/opt/bin/python3'; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@

$(VENV)/peers-installed: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[bench]'
	@touch $@
