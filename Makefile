# Each target sets up what it needs: uv in .tools, and Python 3.10, which Rasa requires, in .venv.
export RASA_TELEMETRY_ENABLED = false
export TF_CPP_MIN_LOG_LEVEL = 3

UV = .tools/bin/uv
BIN = $(CURDIR)/.venv/bin
BOT = rasa_project/models/shop.tar.gz
INSTALL = $(UV) pip install --quiet --python .venv --constraint constraints.txt --editable
WORK = build/recipe
CORPORA = $(or $(DATA),$(error Give the corpora's folder, as in: make $@ DATA=path/to/data))

.PHONY: demo test lint benchmarks papers model

demo: $(BOT)
	@cd rasa_project && $(BIN)/python -m demo models/shop.tar.gz

test: .venv/has-dev
	$(BIN)/pytest

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/has-dev
	$(BIN)/python benchmarks/speed.py --data $(CORPORA)
	$(BIN)/python benchmarks/accuracy.py --data $(CORPORA)
	for name in rules plugin service endpoints commands voice; do $(BIN)/python benchmarks/$$name.py --data $(CORPORA) || exit; done
	for part in batch successive queue noise; do $(BIN)/python benchmarks/rehearsal.py --data $(CORPORA) $$part || exit; done

papers: .venv/has-dev
	for table in parts windows fusion; do $(BIN)/python benchmarks/paper_context.py $$table --data $(CORPORA) || exit; done
	for name in labels forecasting messages; do $(BIN)/python benchmarks/paper_$$name.py --data $(CORPORA) || exit; done

model: .venv/has-dev
	PATH="$(BIN):$$PATH" models/recipe/build.sh $(CORPORA) $(WORK) $(if $(WITHOUT),--without $(WITHOUT))

$(BOT): rasa_project/config.yml rasa_project/domain.yml $(wildcard rasa_project/data/*.yml) | .venv/has-rasa
	@echo "Training the shop's bot. This happens once."
	@cd rasa_project && $(BIN)/rasa train --fixed-model-name shop > train.log 2>&1 || { cat train.log; exit 1; }

.venv/has-rasa: pyproject.toml constraints.txt | .venv
	@echo "Installing Moodline and Rasa. This takes a few minutes."
	$(INSTALL) ".[rasa]"
	@touch $@

.venv/has-dev: pyproject.toml constraints.txt | .venv
	$(INSTALL) ".[rasa,train,voice,dev,benchmarks]"
	@touch $@ .venv/has-rasa

.venv: | $(UV)
	$(UV) venv --quiet --python 3.10 $@

# From outside the checkout, where .python-version does not apply: any Python can install uv.
$(UV):
	cd / && python3 -m venv "$(CURDIR)/.tools"
	.tools/bin/pip install --quiet --constraint constraints.txt uv
