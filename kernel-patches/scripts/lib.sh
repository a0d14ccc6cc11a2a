# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the scripts in this folder share. Source it.

set -euo pipefail
shopt -s inherit_errexit

scripts=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
patches=$(dirname "$scripts")
# shellcheck disable=SC2034 # for the scripts that source this
project=$(dirname "$patches")
cache=$(realpath -m "${RDMA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rdma-tool}")

# Kernel code is built as Debian builds it, whichever compiler "gcc" names here.
# shellcheck disable=SC2034
kernel_cc=x86_64-linux-gnu-gcc

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# A short key for whatever is on standard input.
digest() {
	sha256sum | cut -c1-16
}

# cached NAME COMMAND...: print the cache's folder NAME. If there is none yet,
# COMMAND fills it first, with the folder as its working directory. Checkouts
# share the cache, so one does the work while the others wait.
cached() {
	local dir=$cache/$1
	shift
	mkdir -p "${dir%/*}"
	(
		flock 9
		[ ! -e "$dir/.complete" ] || exit 0
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir"
		"$@" >&2 9>&-
		touch .complete
	) 9>"$dir.lock"
	echo "$dir"
}

modules_end='# The modules tier ends here.'
# shellcheck disable=SC2034
abi_header=include/uapi/rdma/rdma_ext.h

# series modules|all: the paths of that tier's patches, in order.
series() {
	local line
	while read -r line; do
		case $line in
		"$modules_end") [ "$1" = all ] || break ;;
		'' | '#'*) ;;
		*) echo "$patches/$line" ;;
		esac
	done <"$patches/series"
}

# patches_of modules|all|COUNT|FILE.patch: the paths of those patches, in order.
patches_of() {
	case $1 in
	modules | all) series "$1" ;;
	*.patch) echo "$1" ;;
	*) series all | awk -v count="$1" 'NR <= count' ;;
	esac
}

# touched PATCH...: the files that the patches add, change or remove.
touched() {
	sed -n 's|^diff --git a/.* b/||p' "$@" </dev/null | sort -u
}

# patch_tree SOURCE DIR PATCH...: see "apply".
patch_tree() (
	source=$1 dir=$2
	shift 2
	if [ "$(cat "$dir/.source" 2>/dev/null)" != "$source" ]; then
		[ -e "$dir/.source" ] || [ ! -e "$dir" ] || rmdir "$dir" ||
			die "$dir holds other files; name a new folder"
		rm -rf "$dir"
		mkdir -p "$dir"
		touch "$dir/.source" "$dir/.touched"
		link=--link
		[ "$(stat -c %d "$source")" = "$(stat -c %d "$dir")" ] || link=--reflink=auto
		cp -a "$link" "$source/." "$dir"
		echo "$source" >"$dir/.source"
	fi

	stage=$(mktemp -d)
	trap 'rm -rf "$stage"' EXIT

	# Files that an earlier run changed may have to be put back.
	touched "$@" | sort -u -o "$dir/.touched" - "$dir/.touched"
	rsync --files-from="$dir/.touched" --ignore-missing-args "$source" "$stage"
	for patch; do
		patch -d "$stage" -p1 --fuzz=0 --force --silent --no-backup-if-mismatch <"$patch" >&2 ||
			die "${patch##*/} no longer applies to Debian's source; see docs/kernel.md"
	done
	rsync --recursive --checksum "$stage/" "$dir"
	while read -r file; do
		[ -e "$stage/$file" ] || rm -f "$dir/$file"
	done <"$dir/.touched"
)

# debian_kbuild HEADERS INCLUDE ARGUMENT...: make against Debian's headers, with
# the folder INCLUDE laid over them. Only NOSTDINC_FLAGS comes early enough.
debian_kbuild() {
	MAKEFLAGS='' make -s -j"$(nproc)" -C "$1/build" \
		NOSTDINC_FLAGS="-nostdinc -I$2 -I$2/uapi" \
		KCFLAGS=-g0 CONFIG_DEBUG_INFO_BTF_MODULES= "${@:3}"
}
