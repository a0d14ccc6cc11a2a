// SPDX-License-Identifier: GPL-2.0-only
#include "base/lazy.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

void *lazy_symbol(const char *library, const char *name)
{
	void *handle = dlopen(library, RTLD_LAZY);
	void *address = handle ? dlsym(handle, name) : NULL;

	if (!address) {
		fprintf(stderr, "error: %s\nInstall the package that has %s.\n", dlerror(),
			library);
		exit(EXIT_FAILURE);
	}
	return address;
}
