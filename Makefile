# Each target sets up what it needs, in .venv/ and build/. DEVELOPERS.md lists them.

PYTHON ?= python3
VENV ?= .venv
BUILD ?= build/dev
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
# pip and CMake would each pick the compiler by another name, and ccache could then share nothing.
export CXX := $(if $(filter default,$(origin CXX)),c++,$(CXX))

# Prints one list or table of pyproject.toml, an entry a line.
LIST = $(BIN)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))$(1), sep="\n")'
PIP = $(BIN)/python -m pip install --quiet
# The Python files are used where they lie, and the C++ is rebuilt as far as it has changed.
INSTALL = $(PIP) --no-build-isolation --config-settings=build-dir=$(BUILD) $(SETTINGS) --editable
CPP = $(shell find cpp tests experiments -name '*.cpp' -o -name '*.h')

.PHONY: demo test install develop example lint format wheel sanitize clean
.NOTPARALLEL:

demo: install
	$(BIN)/inkcast demo --out out/demo

test: develop
	$(RUN) $(BIN)/python -m pytest $(ARGS)

install: $(VENV)/has-build
	@echo "Installing inkcast. The first build takes a few minutes."
	$(INSTALL) .

develop: $(VENV)/has-build
	@echo "Installing inkcast with every extra. The first build takes a few minutes."
	$(INSTALL) ".[$$($(call LIST,["project"]["optional-dependencies"]) | paste -sd,)]"

example: $(VENV)/has-build
	$(BIN)/cmake -S cpp/examples -B build/example -G Ninja -DCMAKE_BUILD_TYPE=Release
	$(BIN)/cmake --build build/example
	mkdir -p out
	build/example/toon out/toon.ppm

lint: develop $(VENV)/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@echo clang-format, clang-tidy
	@$(BIN)/clang-format --dry-run --Werror $(CPP)
	@echo $(filter %.cpp,$(CPP)) | xargs -n 1 -P "$$(nproc)" $(BIN)/clang-tidy --quiet -p $(BUILD)

format: $(VENV)/has-lint
	$(BIN)/ruff format
	@$(BIN)/clang-format -i $(CPP)

# The wheel is built from the sdist, which shows that the sdist is whole.
wheel: $(VENV)/has-wheel
	rm -rf build/dist
	$(BIN)/python -m build --outdir build/dist --config-setting=cmake.define.INKCAST_PINNED=ON
	$(BIN)/auditwheel repair --wheel-dir dist build/dist/*.whl
	cp build/dist/*.tar.gz dist/

# Python is not built with ASan, so its runtime is preloaded, and libstdc++ with it so that it can
# follow exceptions. Python frees little at exit, so a leak report would be all noise.
PRELOAD = $(foreach library,libasan.so libstdc++.so,$(shell $(CXX) -print-file-name=$(library)))
sanitize:
	$(MAKE) test VENV=build/sanitize/venv BUILD=build/sanitize/cmake ARGS="--capture=sys $(ARGS)" \
	  SETTINGS="-Ccmake.define.INKCAST_SANITIZE=ON -Cinstall.strip=false" \
	  RUN="LD_PRELOAD='$(PRELOAD)' UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 \
	    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1"

clean:
	rm -rf build dist .venv

$(VENV)/has-build: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("inkcast needs Python 3.11 or later: name one with make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)
	$(PIP) "pip>=25.1"
	$(call LIST,["build-system"]["requires"]) > $(VENV)/build-requirements.txt
	$(PIP) --requirement $(VENV)/build-requirements.txt --group build
	touch $@

$(VENV)/has-%: $(VENV)/has-build
	$(PIP) --group $*
	touch $@
