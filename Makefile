PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
# A stamp for each part that has been installed, so that a second `make run` starts at once.
INSTALLED := .venv/installed $(addprefix .venv/installed-,$(EXTRAS))

.PHONY: run test check requirements

# FOLDER reaches the shell as a variable, so that any character in its name is safe.
run: export CBIRD_FOLDER := $(patsubst ~/%,$(HOME)/%,$(value FOLDER))
run: $(INSTALLED)
	@exec $(BIN)/cbird serve --port $(PORT) $(if $(FOLDER),-- "$$CBIRD_FOLDER",--demo)

test: $(INSTALLED) .venv/installed-dev
	$(BIN)/pytest $(TESTS)

check: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "C-BIRD needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	@touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --constraint requirements.txt --constraint requirements-$*.txt --editable '.[$*]'
	@touch $@

# Pins what pyproject.toml asks for. Needs uv.
PIN := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command 'make requirements'
requirements:
	$(PIN) --output-file requirements.txt
	$(PIN) --extra dev --constraint requirements.txt --output-file requirements-dev.txt
	$(PIN) --extra cluster --constraint requirements.txt --output-file requirements-cluster.txt
