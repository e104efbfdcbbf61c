# Bash completion for gcnsim. Commands and options come from the program's own --help.

_gcnsim() {
    local program=$1 word=$2 previous=$3 command=run choices=
    local commands
    commands=$("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    ((COMP_CWORD > 1)) && grep -qxF -e "${COMP_WORDS[1]}" <<<"$commands" && command=${COMP_WORDS[1]}

    if [[ $previous == --target ]]; then
        choices=$("$program" --targets 2>/dev/null)
    elif [[ $word == -* ]]; then
        choices="--help $("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(--[a-z0-9-]*\).*/\1/p')"
    elif ((COMP_CWORD == 1)); then
        choices=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# Where nothing fits, bash offers file names.
complete -o default -F _gcnsim gcnsim
