# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Making a clean Debian root, and running commands in it. Source it, as root.

# shellcheck source=kernel-patches/scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../kernel-patches/scripts/lib.sh"
PATH=$PATH:/usr/sbin:/sbin

host_suite=$("$project/test/host-suite")

# debian_sources SUITE: its packages from the host's own mirrors, as lines of a sources.list.
debian_sources() {
	# shellcheck disable=SC2016 # for apt to expand
	apt-get indextargets --format 'deb $(REPO_URI) $(CODENAME) $(COMPONENT)' \
		'Origin: Debian' 'Component: main' |
		awk -v host="$host_suite" -v suite="$1" 'sub("^" host, suite, $3)' | sort -u
}

# in_root ROOT COMMAND...: its mounts and processes end with the command. With
# SHARE_CACHE set, it has the host's cache of kernels.
in_root() {
	# The shell stays outside as process 1, which is how packages tell a chroot.
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount --pid --fork --kill-child sh -ec '
		cache=$1 root=$2
		shift 2
		mount --bind "$root" "$root"
		mount -t proc proc "$root/proc"
		mount --bind -o ro /sys "$root/sys"
		mount --rbind /dev "$root/dev"
		[ -z "$cache" ] || mount --bind --mkdir "$cache" "$root$cache"
		chroot "$root" env -i HOME=/root LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
			PATH=/usr/sbin:/usr/bin:/sbin:/bin ${cache:+"RDMA_CACHE=$cache"} "$@"
		exit
	' in_root "${SHARE_CACHE:+$cache}" "$@"
}

# bootstrap SUITE: its base system, with the two programs that fetching and starting a build take.
bootstrap() {
	debootstrap --include=git,make "$1" root \
		"$(debian_sources "$1" | awk -v suite="$1" '$3 == suite { print $2; exit }')"
	debian_sources "$1" >root/etc/apt/sources.list
	printf '#!/bin/sh\nexit 101\n' >root/usr/sbin/policy-rc.d
	chmod +x root/usr/sbin/policy-rc.d
	rm root/var/cache/apt/archives/*.deb
}

# new_root DIR SUITE
new_root() {
	local base
	base=$(cached "clean-root/$({ debian_sources "$2" && declare -f bootstrap; } | digest)" bootstrap "$2")
	cp -a "$base/root" "$1"
	cp /etc/hosts /etc/resolv.conf "$1/etc"
	# It uses the host's mirrors, and so takes the host's word on whether they may be snapshots.
	apt-config dump Acquire::Check-Valid-Until >"$1/etc/apt/apt.conf.d/mirrors"
	echo force-unsafe-io >"$1/etc/dpkg/dpkg.cfg.d/scratch"
}
