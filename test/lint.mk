# SPDX-License-Identifier: GPL-2.0-only
# "make lint" checks everything, "make lint-files FILES='a.c b.sh'" only those.

FILES = $(shell find * .ci -name build -type d -prune -o -type f -print)

# Our ABI header is a copy of the series' own, whose style checkpatch judges.
LINT_C = $(filter-out %/rdma_ext.h,$(filter %.c %.h,$(FILES)))
# Kernel code needs the kernel's flags, so clang-tidy cannot read the adapter.
LINT_UNITS = $(filter-out test/adapter/% %.bpf.c,$(filter %.c,$(FILES)))
LINT_PRODUCT = $(filter-out test/%,$(LINT_UNITS))
LINT_SHELL = $(shell awk 'FNR == 1 && (/^.!.*(sh|bats)$$/ || FILENAME ~ /\.(ba)?sh$$/) \
	{ print FILENAME } { nextfile }' $(FILES))
LINT_MAN = $(filter man/%,$(FILES))
LINT_FLAGS = $(TOOL_CPPFLAGS) $(PROBE_CPPFLAGS) $(TEST_INCLUDES) $(TOOL_WARNINGS)

# Debian 13's on every host, since versions disagree, and Debian 12's cppcheck cannot read C23.
LINTERS = $(shell kernel-patches/scripts/debian-package programs trixie cppcheck shellcheck)/usr

# $(call lint_each,FILES,COMMAND): one file at a time, on every CPU.
lint_each = printf '%s\n' $(1) | xargs -r -P $$(nproc) -I {} $(2)

lint: lint-files lint-patches

lint-files: lint-format lint-warnings lint-tidy lint-cppcheck lint-shell lint-man

lint-format:
	@echo $(LINT_C) | xargs -r clang-format-22 --dry-run --Werror

lint-warnings lint-tidy: $(BPF_OBJECTS)

lint-warnings:
	@$(call lint_each,$(filter %.bpf.c,$(FILES)),$(BPF_CC) $(BPF_FLAGS) -Werror -S -o /dev/null {})
	@$(call lint_each,$(LINT_PRODUCT),$(CC) $(LINT_FLAGS) -O2 -Werror -S -o /dev/null {})

# How far the analyzer follows the paths of one function. "make test-slow" gives it its usual 225000.
TIDY_NODES = 50000

lint-tidy:
	@$(call lint_each,$(LINT_UNITS),clang-tidy-22 --quiet {} -- $(LINT_FLAGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES))

# cppcheck does not know the cleanup attribute, so leaks are left to the sanitizers. Skipping a
# field with strsep() ignores its result, and only one thread reads the system. It cannot tell
# that must_allocate() ends the program.
CPPCHECK_BLIND_SPOTS = memleak resourceLeak ignoredReturnValue getpwuidCalled getpwnamCalled \
	getpwentCalled readdirCalled nullPointerOutOfMemory nullPointerArithmeticOutOfMemory \
	normalCheckLevelMaxBranches

# It runs among its descriptions of libraries, or it would take those of the host's own cppcheck.
lint-cppcheck:
	@cd $(LINTERS)/lib/*/cppcheck/cfg && echo $(abspath $(LINT_PRODUCT)) | \
		xargs -r $(LINTERS)/bin/cppcheck --quiet --error-exitcode=1 --inline-suppr \
		--std=c23 --enable=warning,performance,portability --library=gnu,posix,bsd \
		$(CPPCHECK_BLIND_SPOTS:%=--suppress=%) \
		'-DLIBBPF_OPTS(type,name,...)=struct type name = { __VA_ARGS__ }' \
		-j $$(nproc) $(patsubst -I%,-I$(CURDIR)/%,$(filter -I% -D%,$(TOOL_CPPFLAGS)))

lint-shell:
	@echo $(LINT_SHELL) | xargs -r $(LINTERS)/bin/shellcheck --external-sources

lint-man:
	@echo $(LINT_MAN) | xargs -r mandoc -Tlint -Wwarning

.PHONY: lint lint-files lint-format lint-warnings lint-tidy lint-cppcheck lint-shell lint-man
