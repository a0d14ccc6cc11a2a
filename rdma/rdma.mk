# SPDX-License-Identifier: GPL-2.0-only
# The program. Packagers may set CC, CFLAGS, CPPFLAGS, LDFLAGS and PKG_CONFIG.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# The rest are loaded on first use: see rdma/base/lazy.h.
LINKED_PACKAGES := libmnl json-c
TOOL_PACKAGES := $(LINKED_PACKAGES) smartcols libnl-genl-3.0
TOOL_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -DRDMA_VERSION='"$(VERSION)"' -Irdma -Iinclude \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags $(TOOL_PACKAGES)))
TOOL_WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla
TOOL_LIBS := -Wl,--as-needed $(shell $(PKG_CONFIG) --silence-errors --libs $(LINKED_PACKAGES)) -ldl

TOOL_SOURCES := $(sort $(shell find rdma -mindepth 2 -name '*.c'))
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(BUILD)/obj/%.o)

all: $(BUILD)/rdma

$(BUILD)/rdma: $(BUILD)/obj/rdma/main.o $(BUILD)/librdma-tool.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

$(BUILD)/librdma-tool.a: $(TOOL_OBJECTS)
	@$(RM) $@
	$(AR) crs $@ $^

$(BUILD)/obj/rdma/%.o: rdma/%.c rdma/rdma.mk
	@mkdir -p $(@D)
	$(CC) $(TOOL_CPPFLAGS) $(CPPFLAGS) $(TOOL_WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(TOOL_OBJECTS:.o=.d) $(BUILD)/obj/rdma/main.d
