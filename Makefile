PYTHON ?= python3
BIN := .venv/bin
RUNNABLE := .venv/runnable
INSTALLED := .venv/installed
PEERS := .venv/peers

# Without cached bytecode, each of a cluster's processes compiles Muster anew.
unexport PYTHONDONTWRITEBYTECODE

# The Python in the image that docker-compose.yml builds on.
IMAGE_PYTHON ?= 3.13
# PyTorch is large, so it has an environment of its own. Name another torchrun to use yours.
TORCHRUN ?= .venv/torch/bin/torchrun

.PHONY: up test test-install test-browser test-docker test-long test-network check chaos simulate fuzz soak bench proto lock wheels

up: $(RUNNABLE)  ## Run a cluster on this machine; ARGS="--port 4333" passes options on
	exec $(BIN)/muster up $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 4 --dist loadfile $(ARGS)

test-install: $(INSTALLED)  ## Run the main job from a built wheel and from a git URL; needs a package index
	$(BIN)/pytest -m install --numprocesses 2 tests/host/test_install.py $(ARGS)

test-browser: $(INSTALLED)  ## Drive the dashboard in Chromium, which is fetched unless it is in CHROMIUM or on the PATH
	command -v "$${CHROMIUM:-chromium-headless-shell}" || $(BIN)/playwright install --only-shell chromium
	$(BIN)/pytest -m browser --numprocesses 2 tests/dashboard $(ARGS)

test-docker: $(INSTALLED)  ## Run the tests that need a Docker engine, docker-compose.yml's among them
	$(BIN)/pytest -m 'docker and not long' $(ARGS)

test-long: $(INSTALLED)  ## Run the tests that take too long for every change
	$(BIN)/pytest -m long $(ARGS)

test-network: $(INSTALLED) $(TORCHRUN)  ## As root: two agents in network namespaces, torchrun across them, a cut link
	TORCHRUN=$(abspath $(TORCHRUN)) unshare --net $(BIN)/pytest -m network tests/commands $(ARGS)

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: $(INSTALLED)  ## Put real processes through faults, and check what the clients saw; ARGS="--hosts 3"
	$(BIN)/python -m tests.chaos $(ARGS)

simulate: $(INSTALLED)  ## Run all five services on a simulated network; ARGS="--seed 7" replays a run
	$(BIN)/python -m tests.simulation $(ARGS)

fuzz: $(INSTALLED)  ## Give the parsers more mangled input than `make test` does; FUZZ_SEED replays a run
	FUZZ_SEED=$${FUZZ_SEED:-$$$$} FUZZ_ROUNDS=$${FUZZ_ROUNDS:-20000} $(BIN)/pytest --timeout 0 tests/test_fuzzing.py $(ARGS)

soak: $(INSTALLED)  ## Churn for 30 minutes, and check that memory, descriptors and files level off
	$(BIN)/python -m tests.soak $(ARGS)

bench: $(PEERS)  ## Measure Muster beside its peers; wants a quiet machine
	$(BIN)/python -m bench $(ARGS)

proto: $(INSTALLED)  ## Regenerate all that follows from the .proto files
	$(BIN)/python -m tools.generate

lock: $(INSTALLED)  ## Pin dependencies again after a change to pyproject.toml
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev pyproject.toml -o requirements.lock

wheels: $(INSTALLED)  ## Fetch all that deploy/Dockerfile installs, so that the image builds with no network
	rm -rf deploy/wheels
	mkdir deploy/wheels
	echo hatchling | $(BIN)/uv pip compile -q --python-version $(IMAGE_PYTHON) --no-header --no-annotate \
		-c requirements.lock pyproject.toml - -o deploy/wheels/pinned.txt
	$(BIN)/pip download -qq --no-deps --only-binary :all: --python-version $(IMAGE_PYTHON) \
		-r deploy/wheels/pinned.txt -d deploy/wheels
	printf '[global]\nno-index = true\nfind-links = /wheels\n' >deploy/wheels/pip.conf

.venv/torch/bin/torchrun:
	$(PYTHON) -m venv .venv/torch
	.venv/torch/bin/pip install -qq torch==2.13.0 numpy

# A first `make up` should not wait for the tools and the tests' libraries.
$(RUNNABLE): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -qq -c requirements.lock -e .
	touch $@

$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -qq --no-deps --no-compile -r requirements.lock
	$(BIN)/pip install -q --no-deps --no-build-isolation -e .
	touch $@ $(RUNNABLE)

$(PEERS): $(INSTALLED)
	$(BIN)/pip install -qq -c requirements.lock --no-build-isolation -e '.[peers]'
	touch $@
