PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test check format docs clean

demo: $(VENV)/.product
	$(BIN)/chorus demo

test: $(VENV)/.tools
	$(BIN)/python -m compileall -q chorus adapters routing
	$(BIN)/pytest -q -n auto

check: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.tools
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

docs: $(VENV)/.product
	$(BIN)/python docs/generate.py

clean:
	rm -rf $(VENV) dist

$(VENV)/.product: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

$(VENV)/.tools: $(VENV)/.product
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
