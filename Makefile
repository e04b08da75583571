PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: up test check bench proto lock

up: $(INSTALLED)  ## Run a cluster on this machine; ARGS="--port 4333" passes options on
	exec $(BIN)/muster up $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)  ## Measure Muster beside its peers; wants a quiet machine
	$(BIN)/python -m bench $(ARGS)

proto: $(INSTALLED)  ## Regenerate all that follows from the .proto files
	$(BIN)/python -m tools.generate

lock: $(INSTALLED)  ## Pin dependencies again after a change to pyproject.toml
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		--extra dev pyproject.toml -o requirements.lock

$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -qq -r requirements.lock
	$(BIN)/pip install -q --no-deps --no-build-isolation -e .
	touch $@
