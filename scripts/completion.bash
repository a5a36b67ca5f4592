# shellcheck shell=bash
# Bash completion for forestbench. The program answers from its own option tables; where it has
# nothing to offer, Bash completes a file name.
_forestbench() {
    local program=${COMP_WORDS[0]/#\~\//$HOME/}
    mapfile -t COMPREPLY < <("$program" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _forestbench forestbench
