#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Plain make with other compilers, headers and processors than the usual build's.
# shellcheck disable=SC2154 # capture sets output, lines and stderr

load ../lib/helpers

build() {
	succeeds env -u MAKEFLAGS -u MAKELEVEL nice make --silent -j"$(nproc)" -C "$PROJECT" \
		BUILD="$BATS_TEST_TMPDIR/build" CFLAGS="-O1 -Werror" "$@"
}

# assert_works [EMULATOR...]: the schema takes in every table of the program.
assert_works() {
	succeeds "$@" "$BATS_TEST_TMPDIR/build/rdma" __schema
	assert_equal "$output" "$(rdma __schema)"
}

@test "clang, with the RDMA headers of Linux 6.12" {
	mkdir "$BATS_TEST_TMPDIR/include"
	ln -s "$("$PROJECT/kernel-patches/scripts/debian-package" source)/include/uapi/rdma" \
		"$BATS_TEST_TMPDIR/include"
	build CC=clang-22 CPPFLAGS="-isystem $BATS_TEST_TMPDIR/include"
	assert_works
}

@test "a cross-compiler for arm64" {
	local root
	root=$("$PROJECT/test/arm64-root")
	export PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig
	build CC="clang-22 --target=aarch64-linux-gnu --sysroot=$root --gcc-toolchain=/usr" AR=aarch64-linux-gnu-ar
	assert_works qemu-aarch64 -L "$root"
}

@test "an older compiler is refused, with the remedy" {
	capture env -u MAKEFLAGS -u MAKELEVEL make --silent -C "$PROJECT" BUILD="$BATS_TEST_TMPDIR/build" \
		CC=x86_64-linux-gnu-gcc
	assert_contains "$stderr" "x86_64-linux-gnu-gcc is not GCC 16, clang 22 or later"
	[ ! -e "$BATS_TEST_TMPDIR/build/obj" ] || fail "it began to compile"
}
