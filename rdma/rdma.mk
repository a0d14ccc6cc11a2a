# SPDX-License-Identifier: GPL-2.0-only
# The program. Packagers may set CC, CFLAGS, CPPFLAGS, LDFLAGS and PKG_CONFIG.

VERSION := 0.1.1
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

TOOL_SOURCES := $(sort $(filter-out rdma/programs/%,$(shell find rdma -mindepth 2 -name '*.c')))
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(BUILD)/obj/%.o)

# The programs that rdma executes, each from a folder of rdma/programs/.
TOOL_HELPERS := $(BUILD)/rdma-top $(BUILD)/rdma-exporter
program_objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard rdma/programs/$(1)/*.c)))

all: $(BUILD)/rdma $(TOOL_HELPERS)

$(BUILD)/rdma-top: PROGRAM_PACKAGE := ncursesw
$(BUILD)/rdma-top: $(call program_objects,top)
$(BUILD)/rdma-exporter: PROGRAM_PACKAGE := libevent
$(BUILD)/rdma-exporter: $(call program_objects,exporter)

$(TOOL_HELPERS): $(BUILD)/librdma-tool.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $< $(TOOL_LIBS) -pthread \
		$(shell $(PKG_CONFIG) --libs $(PROGRAM_PACKAGE))

$(BUILD)/rdma: $(BUILD)/obj/rdma/main.o $(BUILD)/librdma-tool.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

$(BUILD)/librdma-tool.a: $(TOOL_OBJECTS)
	@$(RM) $@
	$(AR) crs $@ $^

$(BUILD)/obj/rdma/%.o: rdma/%.c rdma/rdma.mk
	@mkdir -p $(@D)
	$(CC) $(TOOL_CPPFLAGS) $(CPPFLAGS) $(TOOL_WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(TOOL_OBJECTS:.o=.d) $(BUILD)/obj/rdma/main.d $(patsubst %.o,%.d,$(call program_objects,*))
