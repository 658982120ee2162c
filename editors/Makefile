# Run from the top folder: `make vsix`, `make test-editors`.
ROOT := $(abspath ..)
CACHE := $(ROOT)/.cache/editors
FREEZER := $(CACHE)/freezer
TOOLS := $(CACHE)/tools
TARGET = $(shell node --print '`$${process.platform}-$${process.arch}`')
VSIX = $(ROOT)/dist/lastcall-$(TARGET).vsix
MODULES := vscode/node_modules/.package-lock.json

.PHONY: vsix server lint test-editors test-neovim test-vscode chromium

$(MODULES): vscode/package-lock.json
	cd vscode && npm ci --ignore-scripts --no-audit --no-fund --loglevel error

$(FREEZER)/.ready: vscode/freeze/requirements.txt
	$(ROOT)/.venv/bin/python -m venv $(FREEZER)
	$(FREEZER)/bin/pip install --quiet --requirement $<
	touch $@

server: $(FREEZER)/.ready
	$(FREEZER)/bin/pip install --quiet --constraint $(ROOT)/requirements.lock $(ROOT)
	$(FREEZER)/bin/pyinstaller --noconfirm --clean --log-level ERROR --name lastcall \
		--distpath vscode/server --workpath $(CACHE)/build --specpath $(CACHE)/build \
		--additional-hooks-dir vscode/freeze --hidden-import lastcall \
		--exclude-module tkinter --exclude-module setuptools vscode/freeze/launcher.py

vsix: server $(MODULES)
	mkdir -p $(ROOT)/dist
	cp $(ROOT)/LICENSE vscode/LICENSE
	cd vscode && npm run --silent build && npm run --silent package -- --target $(TARGET) --out $(VSIX)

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

test-vscode: vsix $(TOOLS)/.ready chromium
	cd vscode && CODE_SERVER=$(TOOLS)/bin/code-server VSIX=$(VSIX) SCREENSHOTS=$(CACHE)/screenshots npm test

# The downloads and the build do not depend on each other.
test-editors:
	$(MAKE) --jobs 4 --output-sync=target vsix lint $(TOOLS)/.ready chromium
	$(MAKE) --assume-old=vsix test-neovim test-vscode
