#compdef ovadvise

# Each command has its description, the action for its operands, and options_of_COMMAND.
local -a subcommands takes_next_word
local -A operands
# @ZSH_TABLES@

# _ovadvise_offer words|files WORD...: these words, and with `files` any file if none fits.
# _arguments puts options for compadd before them.
_ovadvise_offer() {
    local -i kind=${argv[(i)(words|files)]}
    compadd "${(@)argv[1,kind-1]}" -- "${(@)argv[kind+1,-1]}" ||
        { [[ $argv[kind] == files ]] && _files }
}

_ovadvise_first() {
    _alternative 'commands:command:{_describe command subcommands}' 'files:source:_files'
}

# The command is the first word that is no option and no option's value.
local command=advise
local -a first=('1: :_ovadvise_first')
local -i i
for ((i = 2; i < CURRENT; i++)); do
    if ((${takes_next_word[(Ie)$words[i]]})); then
        ((i++))
    elif [[ $words[i] == -- ]]; then # the program's own arguments follow
        _files
        return
    elif [[ $words[i] != -* ]] && (($#first)); then
        first=()
        if ((${+operands[$words[i]]})); then
            command=$words[i]
            words[i]=()
            ((CURRENT--, i--))
        fi
    fi
done

local table=options_of_$command
_arguments "${(@P)table}" $first "*:operand:$operands[$command]"
