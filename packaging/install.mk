# SPDX-License-Identifier: GPL-2.0-only
# Installing, and the Debian packages.

PREFIX ?= /usr/local
BINDIR = $(PREFIX)/bin
# rdma looks for its helpers here, from its own directory.
HELPERDIR = $(PREFIX)/libexec/rdma-tool
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/rdma-tool
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d
UNITDIR ?= $(PREFIX)/lib/systemd/system
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d

UNITS = $(wildcard packaging/*.service monitoring/*.service)

# $(call installed_files,ACTION): ACTION with a mode, a source and a destination, for each file.
into = $(foreach file,$(3),$(call $(1),$(2),$(file),$(DESTDIR)$(4)/$(notdir $(file))))
define installed_files
$(call into,$(1),755,$(BUILD)/rdma,$(BINDIR))
$(call into,$(1),755,$(TOOL_HELPERS),$(HELPERDIR))
$(call into,$(1),644,$(wildcard man/*.8),$(MANDIR)/man8)
$(call into,$(1),644,$(wildcard *.md),$(DOCDIR))
$(call into,$(1),644,$(wildcard docs/*),$(DOCDIR)/docs)
$(call into,$(1),644,monitoring/alerts.yml monitoring/dashboard.json,$(DATADIR)/rdma-tool)
$(call $(1),644,completion/rdma.bash,$(DESTDIR)$(BASHDIR)/rdma)
$(call into,$(1),644,completion/_rdma,$(ZSHDIR))
$(call into,$(1),644,completion/rdma.fish,$(FISHDIR))
$(call into,$(1),644,$(UNITS),$(UNITDIR))
$(call into,$(1),644,packaging/99-rdma-config.rules,$(UDEVDIR))
endef

define install_file
@install -Dv -m $(1) $(2) "$(3)"

endef

define uninstall_file
@rm -fv "$(3)"

endef

install: all
	$(call installed_files,install_file)
	@cd "$(DESTDIR)$(UNITDIR)" && sed -i 's|/usr/bin/rdma |$(BINDIR)/rdma |' $(notdir $(UNITS))

uninstall:
	$(call installed_files,uninstall_file)
	@for dir in "$(HELPERDIR)" "$(DOCDIR)/docs" "$(DOCDIR)" "$(DATADIR)/rdma-tool"; do \
		[ ! -d "$(DESTDIR)$$dir" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$$dir"; \
	done

deb:
	@test/install-packages build kernel package
	@packaging/deb tool modules

schema: all
	$(BUILD)/rdma __schema >docs/rdma.schema.json

.PHONY: install uninstall deb schema
