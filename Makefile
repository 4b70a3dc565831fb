PYTHON ?= python3
# PyPI's torch for Linux is the CUDA build. For the smaller CPU build, set this to
# https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=
BIN := .venv/bin
VENV_MARKER := .venv/python-$(shell cat .python-version)

.PHONY: run test install lint extension bench faults requirements

run: install
	$(BIN)/matinee serve $(ARGS)

test: install
	npm test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadscope $(ARGS)

install: .venv/installed

# A .venv that was made for another .python-version lacks this marker, and is rebuilt.
$(VENV_MARKER):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Matinee needs Python 3.15 or newer. Name one: make PYTHON=python3.15")'
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/installed: $(VENV_MARKER) pyproject.toml requirements.txt requirements-dev.txt
	$(if $(TORCH_INDEX),$(BIN)/pip install --index-url $(TORCH_INDEX) --no-deps "$$(grep '^torch==' requirements.txt)")
	$(BIN)/pip install --requirement requirements-dev.txt --editable '.[dev,paper]'
	touch $@

node_modules: package.json package-lock.json
	npm ci --no-audit --no-fund
	touch $@

lint: install node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	npm run check

extension: install
	$(BIN)/matinee build_extension --out dist

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

faults: install
	$(BIN)/python -m benchmarks.faults $(ARGS)
	$(BIN)/python -m benchmarks.schema

# Run after changing the dependencies in pyproject.toml. The pins must suit every build of torch,
# so they leave out its local version and the CUDA libraries that it pins itself.
COMPILE := CUSTOM_COMPILE_COMMAND="make requirements" $(BIN)/pip-compile --quiet --strip-extras \
	--upgrade --allow-unsafe --no-annotate --no-emit-options
requirements:
	$(COMPILE) --output-file requirements.txt pyproject.toml
	$(COMPILE) --output-file requirements-dev.txt --all-extras --constraint requirements.txt pyproject.toml
	sed -i.bak -E 's/\+cpu$$//; /^(nvidia-|cuda-|triton=)/d' requirements.txt requirements-dev.txt && rm requirements*.txt.bak
