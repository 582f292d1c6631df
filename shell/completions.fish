# Completions for ad. They ask ad at each Tab.
function __ad_complete
    type -q ad; or return
    set -l typed (commandline -ct)
    set -l words (commandline -opc)
    set -e words[1]
    set -l word (string unescape -- "$typed")
    set -l answer (ad complete fish $words "$word" 2>/dev/null)
    switch "$answer[1]"
        case files
            # A command that has no completions gets fish's own for files, after --flag= too.
            complete -C "__ad_any_file $typed"
        case folders
            __fish_complete_directories "$typed" ''
        case programs
            complete -C "$typed"
        case words
            set -e answer[1]
            string join \n -- $answer
    end
end
complete -c ad -e
complete -c ad -f -a '(__ad_complete)'
