# SPDX-License-Identifier: GPL-2.0-only

all:

include $(wildcard */*.mk)

clean:
	rm -rf build

.PHONY: all clean
.DELETE_ON_ERROR:
