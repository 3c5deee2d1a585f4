PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/.product
	$(BIN)/ascertain serve --demo

test: .venv/.tools
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.tools
	$(BIN)/python -m benchmarks

.venv/.product: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/.tools: requirements-dev.txt .venv/.product
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@
