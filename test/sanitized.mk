# SPDX-License-Identifier: GPL-2.0-only
# "make test-sanitized": the suites again under ASan and UBSan, with the coverage of rdma/.

SANITIZED_CFLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
	-fprofile-instr-generate -fcoverage-mapping -mllvm -runtime-counter-relocation \
	-Wno-unused-command-line-argument

sanitized-programs:
	@$(MAKE) --no-print-directory BUILD=build/sanitized CC=clang CFLAGS='$(SANITIZED_CFLAGS)'

test-sanitized:
	@+$(call GUEST_NEEDS,test fuzz coverage,test-adapter test-pyverbs kernel fuzzers sanitized-programs)
	@test/adapter/build kernel
	@test/sanitized/run -k host -k stock-6.12 -k stock-6.1 -k modules -k kernel

.PHONY: sanitized-programs test-sanitized
