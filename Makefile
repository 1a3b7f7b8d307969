# Every target makes the virtual environment that it needs. README.md has the same without make.
PYTHON ?= python3
# The student's copy of the notebooks, which `make lab` opens.
COURSE ?= my-course
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
# One BLAS thread for each test worker.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4

.PHONY: demo lab site slides test lint test-slow speed lock

demo: .venv/course
	$(BIN)/sepkit benchmark

lab: .venv/course
	$(BIN)/sepkit course "$(COURSE)"
	$(BIN)/jupyter trust "$(COURSE)"/*.ipynb
	$(BIN)/jupyter lab "$(COURSE)/00_start_here.ipynb" --ServerApp.root_dir="$(COURSE)"

slides: .venv/course
	$(BIN)/python tools/make_slides.py

site: .venv/site
	$(BIN)/python tools/build_site.py

test: lint
	$(PYTEST) --dist loadfile --nbval tests notebooks

lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-slow: .venv/slow
	$(PYTEST) -m slow

speed: .venv/peers
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python tools/write_speed_tables.py

# Pins from pyproject.toml: all that the course needs, and the tools of each dependency group.
COMPILE := $(BIN)/uv pip compile --quiet --universal --upgrade --no-header --no-annotate
lock: .venv/slow
	$(COMPILE) pyproject.toml --extra course --extra pesq -o requirements.txt
	for group in test site slow peers; do $(COMPILE) --no-deps --group $$group -o ci/$$group.txt; done

.venv/course: requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/slow: .venv/test .venv/site
.venv/test .venv/site .venv/slow .venv/peers: .venv/%: ci/%.txt .venv/course
	$(BIN)/python -m pip install --quiet -r requirements.txt -r $<
	touch $@
