/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Libraries that are loaded at their first call. "rdma link" runs in scripts and probes, and
 * mapping libraries that it never calls would make it start slower than iproute2's.
 */
#ifndef RDMA_BASE_LAZY_H
#define RDMA_BASE_LAZY_H

/* Ends the program with status 1 if the library is not installed, as the dynamic linker would. */
void *lazy_symbol(const char *library, const char *name) __attribute__((returns_nonnull));

/* After the library's own header: #define function LAZY("libname.so.1", function) */
#define LAZY(library, function)                                    \
	((typeof(&function))({                                     \
		static void *address;                              \
		if (!address)                                      \
			address = lazy_symbol(library, #function); \
		address;                                           \
	}))

#endif
