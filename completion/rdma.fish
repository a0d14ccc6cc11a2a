# SPDX-License-Identifier: GPL-2.0-only
# fish completion for rdma(8). The program knows the words; fish quotes them.

function __rdma_complete
    set -l words (commandline --tokenize --current-process --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l plain (string unescape -- "$typed")
    $words[1] __complete $words[2..] "$plain" 2>/dev/null
    if test $status = 3
        __fish_complete_path "$typed"
    end
end

complete --command rdma --no-files --arguments '(__rdma_complete)'
