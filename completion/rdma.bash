# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# bash completion for rdma(8). The program knows the words; this only quotes.

# _rdma_split TEXT: set $words as the shell would, but evaluating nothing.
# $quote is the quote that is open, before and after.
_rdma_split() {
	local text=$1 i c word=
	words=()
	for ((i = 0; i < ${#text}; i++)); do
		c=${text:i:1}
		if [[ $c == "$quote" ]]; then
			quote=
		elif [[ $c == \\ && $quote != \' ]]; then
			word+=${text:(++i):1}
		elif [[ ! $quote && $c == [\"\'] ]]; then
			quote=$c
		elif [[ ! $quote && $c == [[:space:]] ]]; then
			[[ ! $word ]] || words+=("$word")
			word=
		else
			word+=$c
		fi
	done
	words+=("$word")
}

_rdma() {
	local words quote='' answer kept candidate
	COMPREPLY=()
	_rdma_split "${COMP_LINE:0:COMP_POINT}"
	answer=$("${1/#\~\//$HOME/}" __complete "${words[@]:1}" 2>/dev/null)
	if [[ $? == 3 ]]; then
		compopt -o default
		return
	fi

	# Readline replaces only $2, which starts after any : or = or open quote.
	kept=${#words[-1]}
	_rdma_split "$2"
	kept=$((kept - ${#words[-1]}))
	while IFS=$'\t' read -r candidate _; do
		candidate=${candidate:kept}
		if [[ ! $quote ]]; then
			[[ ! $candidate ]] || printf -v candidate %q "$candidate"
		elif [[ $candidate == *[\"\'\$\`\\!]* ]]; then
			continue
		fi
		[[ ! $answer ]] || COMPREPLY+=("$candidate")
	done <<<"$answer"
}

complete -F _rdma rdma
