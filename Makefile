VERSION := $(shell cat .python-version)
# The first of these that is the right version. pyenv and uv keep theirs off the PATH.
CANDIDATES = python$(VERSION) python3 "$$(uv python find $(VERSION) 2>/dev/null)" $${PYENV_ROOT:-$$HOME/.pyenv}/versions/$(VERSION)*/bin/python
IS_RIGHT = -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] != "$(VERSION)")' 2>/dev/null
PYTHON ?= $(shell for python in $(CANDIDATES); do "$$python" $(IS_RIGHT) && echo "$$python" && break; done)
VENV ?= .venv
# Tests start many processes, each of which would compile the source again.
unexport PYTHONDONTWRITEBYTECODE
RUN = $(VENV)/bin/python -m
INSTALL = $(RUN) pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo install test test-services builtin benchmark constraints

demo: $(VENV)/has-sdsum
	rm -rf build/demo
	$(RUN) sdsum ingest examples/broadcasts --output build/demo/sentences
	$(RUN) sdsum summarize build/demo/sentences --output build/demo/catalogue --transcripts
	$(RUN) sdsum show build/demo/catalogue

install: $(VENV)/has-gensim

test: $(VENV)/has-test-tools
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(VENV)/bin/lint-imports --no-logo
	$(RUN) pytest --numprocesses auto --maxprocesses 4 --dist loadfile --quiet

# Flink, Prism, OpenSearch, S3 and GCS, which the tests install and start on loopback; and Chromium.
test-services: $(VENV)/has-test-tools
	$(RUN) pytest tests/services -m services --quiet

# docs/training.md and docs/stories.md say what CORPORA and VECTORS hold.
builtin: $(VENV)/has-test-tools
	$(VENV)/bin/python benchmarks/train_builtin.py $(CORPORA)
	$(VENV)/bin/python benchmarks/train_describing.py $(CORPORA)
	$(VENV)/bin/python benchmarks/train_finder.py $(CORPORA) $(VECTORS)

benchmark: $(VENV)/has-test-tools
	$(VENV)/bin/python benchmarks/catalogue.py $(CORPORA)
	$(VENV)/bin/python benchmarks/speed.py $(CORPORA)

# Needs uv. It keeps the pins that still hold; add UPGRADE=--upgrade for the latest versions.
constraints:
	uv pip compile pyproject.toml --quiet --all-extras --group test --group gensim --universal \
		--no-annotate --custom-compile-command "make constraints" --output-file constraints.txt $(UPGRADE)

$(VENV)/has-sdsum: pyproject.toml constraints.txt .python-version
	@"$(PYTHON)" $(IS_RIGHT) || { echo "sdsum needs Python $(VERSION): get it with 'uv python install $(VERSION)', or name it with PYTHON=PATH" >&2; exit 1; }
	@$(VENV)/bin/python $(IS_RIGHT) || "$(PYTHON)" -m venv --clear $(VENV)
	$(INSTALL) --build-constraint constraints.txt --editable .
	touch $@

$(VENV)/has-gensim: scripts/build_gensim.py | $(VENV)/has-sdsum
	$(VENV)/bin/python scripts/build_gensim.py $(VENV)/wheels
	$(INSTALL) $(VENV)/wheels/gensim-*.whl
	touch $@

$(VENV)/has-test-tools: $(VENV)/has-sdsum $(VENV)/has-gensim
	$(INSTALL) --group test
	touch $@
