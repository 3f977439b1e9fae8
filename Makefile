PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.txt

# Without cached bytecode every process of the service compiles its libraries again.
unexport PYTHONDONTWRITEBYTECODE

# LightGBM needs an OpenMP runtime. Where the system has none, it borrows the one in scikit-learn's wheel.
OPENMP := $(CURDIR)/.venv/openmp
export LD_LIBRARY_PATH := $(if $(LD_LIBRARY_PATH),$(LD_LIBRARY_PATH):)$(OPENMP)

.PHONY: demo serve test lint kernels bench chaos openapi lock

demo: .venv/runtime
	$(BIN)/python examples/demo.py

serve: .venv/runtime
	$(BIN)/signalprint serve $(ARGS)

test: .venv/dev
	$(MAKE) --jobs 2 --no-print-directory lint kernels
	$(BIN)/pytest --numprocesses 3 --dist loadgroup $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

kernels: .venv/runtime
	$(BIN)/python -c "from workers.jobs.compute import warm_up; warm_up(0)"

bench: .venv/bench
	$(BIN)/python -m benchmarks $(ARGS)

chaos: .venv/dev
	$(BIN)/python -m benchmarks.chaos $(ARGS)

openapi: .venv/dev
	$(BIN)/python -m tests.service.test_openapi

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml \
		--all-extras --group dev --group bench --output-file requirements.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/runtime: pyproject.toml requirements.txt | $(BIN)/uv
	$(INSTALL) --editable '.[onnx]'
	$(BIN)/python -c "import lightgbm" 2>/dev/null || { mkdir -p "$(OPENMP)" && \
		cp .venv/lib/*/site-packages/scikit_learn.libs/libgomp* "$(OPENMP)/libgomp.so.1"; }
	touch $@

.venv/dev: .venv/runtime
	$(INSTALL) --editable '.[onnx,s3]' --group dev
	touch $@

.venv/bench: .venv/dev
	$(INSTALL) --group bench
	touch $@
