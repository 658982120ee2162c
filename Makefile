PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
CORPUS ?= $(or $(TMPDIR),/tmp)/lastcall-corpus
WARNS ?= $(or $(TMPDIR),/tmp)/lastcall-warns
SET ?= first
PAIRS ?= python
LISTING ?= projects
UPGRADES ?= $(or $(TMPDIR),/tmp)/lastcall-upgrades-$(PAIRS)

.PHONY: demo test test-stress lint test-install test-node test-releases test-editors test-universal vsix vsix-universal soak docs catalogue corpus accuracy npm-accuracy warns upgrades safety bench hardening lock

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q server
	touch $@

demo: $(READY)
	$(BIN)/lastcall check --exit-zero examples/upgrade --target-environment examples/upgrade/next
	$(BIN)/lastcall fix --review --diff --exit-zero examples/upgrade --target-environment examples/upgrade/next
	$(BIN)/lastcall check --exit-zero examples
	$(BIN)/lastcall fix --review --diff --exit-zero examples

test: $(READY)
	$(BIN)/pytest -q --numprocesses auto --dist worksteal

test-stress: $(READY)
	$(BIN)/pytest -q --numprocesses auto --dist worksteal -m stress

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/vulture

test-install test-node test-releases: test-%: $(READY)
	$(BIN)/pytest -q -m $*

test-editors test-universal vsix vsix-universal: $(READY)
	$(MAKE) -C editors $@

soak: $(READY)
	PYTHONPATH=tests $(BIN)/python benchmarks/soak.py

docs: $(READY)
	$(BIN)/lastcall rules --format markdown > docs/rules.md
	for kind in pack rules settings; do $(BIN)/lastcall pack schema $$kind > docs/schemas/$$kind.json; done

catalogue: $(READY)
	PYTHONPATH=tests $(BIN)/python -m catalogue.refresh

# The labelled plugins. Needs git and npm. Their code is only read.
corpus: $(READY)
	awk '$$3 == "git" { print $$4 }' benchmarks/corpus/sources.tsv | sort -u | while read -r name; do \
		[ -e .cache/clones/$$name ] || git clone --quiet --bare https://github.com/$$name .cache/clones/$$name; done
	$(BIN)/python benchmarks/corpus/corpus.py unpack $(CORPUS) --clones '.cache/clones/{owner}/{name}'

accuracy: corpus
	$(BIN)/python benchmarks/corpus/corpus.py score $(CORPUS) --command $(CURDIR)/$(BIN)/lastcall --min-recall 0.98

# Twelve npm packages, beside the TypeScript language service. Needs npm.
npm-accuracy: $(READY)
	PYTHONPATH=tests $(BIN)/python benchmarks/npm_tags/accuracy.py

# Libraries' own deprecation tests. SET is first, second, third or fourth.
warns: $(READY)
	$(BIN)/python benchmarks/warns/warns.py prepare $(WARNS)-$(SET) --libraries benchmarks/warns/$(SET).tsv
	$(BIN)/python benchmarks/warns/warns.py score $(WARNS)-$(SET) --lastcall $(CURDIR)/$(BIN)/lastcall
	$(BIN)/python benchmarks/warns/run_fixes.py $(WARNS)-$(SET) $(CURDIR)/$(BIN)/lastcall

# Real pairs of releases, labelled by the interpreter and the compiler. PAIRS is python, npm or untuned. Needs uv and npm.
upgrades: $(READY)
	$(BIN)/python benchmarks/upgrades/upgrades.py prepare $(UPGRADES) --pairs benchmarks/upgrades/$(PAIRS).tsv
	$(BIN)/python benchmarks/upgrades/upgrades.py score $(UPGRADES) --lastcall $(CURDIR)/$(BIN)/lastcall
	$(BIN)/python benchmarks/upgrades/upgrades.py score $(UPGRADES) --lastcall $(CURDIR)/$(BIN)/lastcall --after

# Published projects' own test suites, before and after safe fixes. Needs npm.
safety: $(READY)
	$(BIN)/python benchmarks/safety/run.py $(or $(TMPDIR),/tmp)/lastcall-safety
	PYTHONPATH=tests $(BIN)/python benchmarks/safety/old_projects.py

# Needs git, npm and uv.
bench: corpus
	$(BIN)/pip install --quiet ast-grep-cli==0.51.3 ty==1.5.0
	$(BIN)/python benchmarks/warns/warns.py prepare $(WARNS)-first --libraries benchmarks/warns/first.tsv
	$(BIN)/python benchmarks/upgrades/upgrades.py prepare $(UPGRADES) --pairs benchmarks/upgrades/python.tsv
	$(BIN)/python -m compileall -q server
	PYTHONPATH=tests $(BIN)/python benchmarks/speed/run.py $(CORPUS) $(WARNS)-first $(UPGRADES)

# Published projects with their dependencies, then libraries and caches past the limits. Needs uv, git and npm.
hardening: $(READY)
	PYTHONPATH=tests:benchmarks $(BIN)/python -m hardening.run $(or $(TMPDIR),/tmp)/lastcall-hardening-$(LISTING) --listing $(LISTING)
	$(BIN)/pytest -q -p conftest benchmarks/hardening/limits.py

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--group dev --output-file requirements.lock pyproject.toml
