# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Making a clean Debian 12 root, and running commands in it. Source it, as root.

# shellcheck source=kernel-patches/scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../kernel-patches/scripts/lib.sh"
PATH=$PATH:/usr/sbin:/sbin

# The host's own sources of Debian 12 packages, as lines of a sources.list.
debian_sources() {
	# shellcheck disable=SC2016 # for apt to expand
	apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' \
		'Origin: Debian' 'Component: main' | awk '$3 ~ /^bookworm/' | sort -u
}

# in_root ROOT COMMAND...: its mounts and processes end with the command.
in_root() {
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount --pid --fork --kill-child sh -ec '
		mount --rbind "$1" "$1"
		mount -t proc proc "$1/proc"
		mount --rbind /dev "$1/dev"
		for file in /etc/hosts /etc/resolv.conf; do
			touch "$1$file"
			mount --bind -o ro "$file" "$1$file"
		done
		if [ "$SHARED_CACHE" ]; then
			mkdir -p "$1$SHARED_CACHE"
			mount --bind "$SHARED_CACHE" "$1$SHARED_CACHE"
		fi
		root=$1
		shift
		chroot "$root" env -i HOME=/root LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
			PATH=/usr/sbin:/usr/bin:/sbin:/bin ${SHARED_CACHE:+"RDMA_CACHE=$SHARED_CACHE"} "$@"
	' in_root "$@"
}

# Debian's base system, with the two programs that fetching and starting a build take.
bootstrap() {
	debootstrap --include=git,make bookworm root \
		"$(debian_sources | awk '$3 == "bookworm" { print $2; exit }')"
	debian_sources >root/etc/apt/sources.list
	printf '#!/bin/sh\nexit 101\n' >root/usr/sbin/policy-rc.d
	chmod +x root/usr/sbin/policy-rc.d
	rm root/var/cache/apt/archives/*.deb
}

# new_root DIR
new_root() {
	local base
	base=$(cached "clean-root/$({ debian_sources && declare -f bootstrap; } | digest)" bootstrap)
	cp -a "$base/root" "$1"
}
