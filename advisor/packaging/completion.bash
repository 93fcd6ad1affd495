# shellcheck shell=bash
# Completion of ovadvise for bash 4 and newer. It needs no other package.

_ovadvise() {
    # Each command's options; and what follows a command, or an option that takes a value.
    local -A options offers
    # @BASH_TABLES@

    local command='' has_operand='' value_of='' word i
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == = ]]; then # bash splits --format=json in three
            value_of=${COMP_WORDS[i - 1]}
        elif [[ $value_of || ! $word ]]; then
            value_of=
        elif [[ $word == -- ]]; then # the program's own arguments follow
            compopt -o default
            return
        elif [[ $word == -* ]]; then
            value_of=${offers[$word]+$word}
        elif [[ ! $has_operand ]]; then
            has_operand=yes
            command=${options[$word]+$word}
        fi
    done

    local typed=$2 offer
    if [[ $value_of ]]; then
        offer=${offers[$value_of]-}
    elif [[ $typed == -* ]]; then
        offer=${options[${command:-advise}]}
    else
        offer=${offers[${command:-advise}]}
        [[ $has_operand ]] || offer+=" ${!options[*]}"
    fi

    mapfile -t COMPREPLY < <(compgen -W "${offer#FILES }" -- "$typed")
    if [[ $offer == FILES* ]]; then
        compopt -o default # files, if no word fits
        if [[ ! $has_operand && ! $value_of && ${#COMPREPLY[@]} != 0 ]]; then
            compopt -o filenames # a source may begin as a command does
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
        fi
    fi
}

complete -F _ovadvise ovadvise
