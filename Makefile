# Each target sets up what it needs. Only Python 3.11 or later and make are assumed.

SEED ?= 7
RECIPE = default
OUT = exports/seed-$(SEED)
PERIODS = $(OUT)-periods
HISTORY = $(OUT)-history
# The first of these that is new enough.
PYTHON ?= $(shell for python in python3 python python3.15 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; assert sys.version_info >= (3, 11); print(sys.executable)' 2>/dev/null && break; done)

UV := .tools/bin/uv
UV_RELEASE := uv>=0.13,<0.14
BIN := .venv/bin
SYNC := UV_PROJECT_ENVIRONMENT=.venv VIRTUAL_ENV= $(UV) sync --quiet --locked --inexact
PARALLEL := $(if $(JOBS),--jobs $(JOBS)) $(if $(SCHEDULER),--scheduler $(SCHEDULER))

# Tests and workers start many processes, and each would compile the large libraries anew.
unexport PYTHONDONTWRITEBYTECODE

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help setup extras report baselines benchmark pairs periods history dataset published verify export test test-trl test-adapters lint bench same-bytes

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-11s %s\n", $$1, $$2 }' Makefile

$(UV):
	@test -n "$(PYTHON)" || { echo "reconbench needs Python 3.11 or later: set PYTHON=/path/to/it" >&2; exit 2; }
	@echo "Installing uv under .tools/"
	@{ "$(PYTHON)" -m venv .tools >/dev/null 2>&1 && .tools/bin/python -m pip install --quiet --disable-pip-version-check '$(UV_RELEASE)'; } \
		|| { rm -rf .tools && "$(PYTHON)" -m pip install --quiet --disable-pip-version-check --target .tools '$(UV_RELEASE)'; }

$(BIN)/python: | $(UV)
	@echo "Installing reconbench under .venv/"
	@$(UV) venv --quiet --allow-existing --python "$(PYTHON)" .venv

setup: $(BIN)/python | $(UV) ## Install the `reconbench` command under .venv/bin
	@$(SYNC)

extras: setup ## Add the optional libraries, such as the client for `run`
	@$(SYNC) --all-extras

define build
	@$(BIN)/reconbench generate --seed $(SEED) --recipe "$(2)" --out "$(1)" $(PARALLEL)
	@$(BIN)/reconbench verify "$(1)" --out "$(1)/verification.json" $(PARALLEL)
	@$(BIN)/reconbench contamination "$(1)" --out "$(1)/contamination.json" $(PARALLEL)
endef

benchmark: pairs periods ## Generate, verify and check contamination of both kinds of task

pairs: setup ## The same for pair tasks alone, into exports/seed-$(SEED)
	$(call build,$(OUT),$(RECIPE))

periods: setup ## The same for period tasks alone, into exports/seed-$(SEED)-periods
	$(call build,$(PERIODS),periods)

history: setup ## The same for periods with six settled months, into exports/seed-$(SEED)-history
	$(call build,$(HISTORY),history)

# Git keeps a dataset's manifest and reports, so a fresh clone has to write the shards first.
dataset: setup
	@ls "$(OUT)"/*-00000.jsonl >/dev/null 2>&1 \
		|| $(BIN)/reconbench generate --seed $(SEED) --recipe "$(RECIPE)" --out "$(OUT)" $(PARALLEL)
	@ls "$(PERIODS)"/*-00000.jsonl >/dev/null 2>&1 \
		|| $(BIN)/reconbench generate --seed $(SEED) --recipe periods --out "$(PERIODS)" $(PARALLEL)

published: dataset
	@ls "$(HISTORY)"/*-00000.jsonl >/dev/null 2>&1 \
		|| $(BIN)/reconbench generate --seed $(SEED) --recipe history --out "$(HISTORY)" $(PARALLEL)

verify: dataset ## Recompute every answer and hash of both datasets
	@$(BIN)/reconbench verify "$(OUT)" $(PARALLEL)
	@$(BIN)/reconbench verify "$(PERIODS)" $(PARALLEL)

export: dataset ## Write both as Parquet with a dataset card, into folders that end in -hf
	@$(BIN)/reconbench export "$(OUT)" --format hf --out "$(OUT)-hf"
	@$(BIN)/reconbench export "$(PERIODS)" --format hf --out "$(PERIODS)-hf"

report: published ## Rebuild exports/report and the published tables from committed predictions
	@$(BIN)/python exports/build_report.py
	@$(BIN)/python docs/build_api.py

baselines: published ## Fit the baselines and probes again into exports/baselines, then report
	@$(SYNC) --extra audit
	@$(BIN)/python exports/build_report.py --fit

test: setup ## Run the tests on every core
	@$(SYNC) --all-extras --group test
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --dist worksteal $(ARGS)

test-trl: setup ## Run the tests that need TRL, which installs PyTorch
	@$(SYNC) --extra tokens --group test
	@$(UV) pip install --quiet --python $(BIN)/python -r examples/requirements.txt
	$(BIN)/python -m pytest tests/trl $(ARGS)

# Each in an environment of its own, since they want different versions of Python and libraries.
test-adapters: | $(UV) ## Run the tests that need Harbor, verifiers or verl, which installs PyTorch
	UV=$(abspath $(UV)) bash tests/adapters/run.sh $(ARGS)

lint: setup ## Check style, types and the layers of imports
	@$(SYNC) --all-extras --group lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup ## Measure speed and memory; ARGS="--help" lists the rows and options
	@$(SYNC) --group bench
	$(BIN)/python -m benchmarks $(ARGS)

same-bytes: | $(UV) ## Compare seed 7 on the oldest and newest dependencies, and on NEWEST_PYTHON
	UV=$(UV) bash .ci/same-bytes "$(PYTHON)" "$(NEWEST_PYTHON)"
