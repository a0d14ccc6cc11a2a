# SPDX-License-Identifier: GPL-2.0-only
# The test programs, the unit tests, and the targets that run things in guests.

TEST_CFLAGS := -std=gnu11 -D_GNU_SOURCE -O2 -g -Wall -Wextra -Werror -Iinclude -Iinclude/uapi
TEST_LIBS := -Wl,--as-needed -libverbs -lrdmacm -lmnl -lm -pthread

TEST_PROGRAMS := $(patsubst %.c,build/%,$(wildcard test/programs/*.c))
TEST_SUPPORT := $(patsubst %.c,build/%.o,$(wildcard test/programs/lib/*.c))
UNIT_TESTS := $(patsubst %.c,build/%,$(wildcard test/unit/*.c))
UNIT_HARNESS := build/test/unit/harness/check.o

$(TEST_PROGRAMS:=.o) $(TEST_SUPPORT): build/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) -MMD -MP -c -o $@ $<

build/test/programs/lib/support.a: $(TEST_SUPPORT)
	$(AR) rcs $@ $^

$(TEST_PROGRAMS): %: %.o build/test/programs/lib/support.a
	$(CC) -o $@ $^ $(TEST_LIBS)

$(UNIT_TESTS:=.o) $(UNIT_HARNESS): build/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(TOOL_CPPFLAGS) -MMD -MP -c -o $@ $<

$(UNIT_TESTS): %: %.o $(UNIT_HARNESS) build/librdma-tool.a
	$(CC) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

-include $(wildcard $(TEST_PROGRAMS:=.d) $(TEST_SUPPORT:.o=.d) $(UNIT_TESTS:=.d))

test-programs: all $(TEST_PROGRAMS) $(UNIT_TESTS)

test-adapter:
	@test/adapter/build stock-6.12

.PHONY: test-programs test-adapter
