# Run from the top folder: `make vsix`, `make vsix-universal`, `make test-editors`, `make test-universal`.
ROOT := $(abspath ..)
# Where a virtual environment keeps its programs.
BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
CACHE := $(ROOT)/.cache/editors
FREEZER := $(CACHE)/freezer
TOOLS := $(CACHE)/tools
TARGET = $(shell node --print '`$${process.platform}-$${process.arch}`')
VSIX = $(ROOT)/dist/lastcall-$(TARGET).vsix
UNIVERSAL := $(ROOT)/dist/universal/lastcall.vsix
NOTICES := THIRD-PARTY-NOTICES.txt
# The server uses none of these, and some would bring a system library and its licence along.
UNUSED := tkinter setuptools readline curses _bz2 _lzma _uuid
MODULES := vscode/node_modules/.package-lock.json

.PHONY: vsix vsix-universal extension server lint test-editors test-neovim test-vscode test-universal chromium picture

$(MODULES): vscode/package-lock.json
	cd vscode && npm ci --ignore-scripts --no-audit --no-fund --loglevel error

$(FREEZER)/.ready: vscode/freeze/requirements.txt
	$(ROOT)/.venv/$(BIN)/python -m venv $(FREEZER)
	$(FREEZER)/$(BIN)/pip install --quiet --requirement $<
	touch $@

server: $(FREEZER)/.ready
	$(FREEZER)/$(BIN)/pip install --quiet --constraint $(ROOT)/requirements.lock $(ROOT)
	rm -rf vscode/server
	$(FREEZER)/$(BIN)/pyinstaller --noconfirm --clean --log-level ERROR --name lastcall \
		--distpath vscode/server --workpath $(CACHE)/build --specpath $(CACHE)/build \
		--additional-hooks-dir vscode/freeze --hidden-import lastcall \
		$(addprefix --exclude-module ,$(UNUSED)) vscode/freeze/launcher.py

extension: $(MODULES)
	mkdir -p $(dir $(UNIVERSAL))
	cp $(ROOT)/LICENSE vscode/LICENSE
	cd vscode && npm run --silent build && node notices.mjs > $(NOTICES)

# On macOS, PyInstaller's folder holds links to folders.
vsix: server extension
	$(FREEZER)/$(BIN)/python vscode/freeze/notices.py $(CACHE)/build/lastcall >> vscode/$(NOTICES)
	cd vscode && npm run --silent package -- --follow-symlinks --target $(TARGET) --out $(VSIX)

vsix-universal: extension
	rm -rf vscode/server
	$(ROOT)/.venv/$(BIN)/pip wheel --quiet --no-deps --wheel-dir vscode/server $(ROOT)
	cd vscode && npm run --silent package -- --out $(UNIVERSAL)

lint: $(MODULES)
	cd vscode && npm run --silent lint

$(TOOLS)/.ready:
	micromamba create --yes --quiet --prefix $(TOOLS) --override-channels --channel conda-forge \
		nvim=0.12.2 code-server=4.114.0
	touch $@

chromium:
	command -v chromium || { apt-get update -qq && apt-get install -qq --no-install-recommends \
		chromium fonts-dejavu-core fonts-noto-color-emoji fonts-wqy-microhei >/dev/null; }

test-neovim: $(TOOLS)/.ready
	cd $(ROOT) && PATH="$(TOOLS)/bin:$$PATH" .venv/bin/pytest -q -m editors tests/editors

IN_VSCODE = cd vscode && CODE_SERVER=$(TOOLS)/bin/code-server SCREENSHOTS=$(CACHE)/screenshots

# ONLY=words runs the stories that have them in their title.
test-vscode: vsix $(TOOLS)/.ready chromium
	$(IN_VSCODE) VSIX=$(VSIX) npm test

test-universal: vsix-universal $(TOOLS)/.ready chromium
	$(IN_VSCODE) VSIX=$(UNIVERSAL) node --test --test-reporter=spec test/universal.test.mjs

# The README's picture. ENVIRONMENT is the full path of a virtual environment with Django 5.2, pandas 3 and pyparsing.
picture: vsix $(TOOLS)/.ready chromium
	$(IN_VSCODE) VSIX=$(VSIX) ENVIRONMENT=$(ENVIRONMENT) node test/picture.mjs
	cp $(CACHE)/screenshots/vscode.png $(ROOT)/docs/images

# The downloads, the build and Neovim do not depend on each other.
test-editors:
	$(MAKE) --jobs 4 --output-sync=target vsix lint test-neovim chromium
	$(MAKE) --assume-old=vsix test-vscode
