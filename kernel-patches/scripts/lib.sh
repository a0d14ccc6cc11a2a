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

does_not_apply() {
	die "${1##*/} no longer applies to Debian's source; see docs/kernel.md"
}

# apply_patch DIR PATCH
apply_patch() {
	patch -d "$1" -p1 --fuzz=0 --force --silent --no-backup-if-mismatch <"$2" >&2 ||
		does_not_apply "$2"
}
