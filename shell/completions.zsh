#compdef ad
# Completions for ad. They ask ad at each Tab. Source this file, or put it on $fpath as _ad.
_ad() {
  local -a answer described
  local line
  answer=("${(@f)$(ad complete zsh "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
  compset -P 1 '--[^=]#='
  case $answer[1] in
    files) _files ;;
    folders) _files -/ ;;
    programs) _command_names -e ;;
    *)
      for line in "${(@)answer[2,-1]}"; do
        line=${${${line#"$IPREFIX"}//\\/\\\\}//:/\\:}
        described+=("${${line%$'\t'}/$'\t'/:}")
      done
      _describe ad described
      ;;
  esac
}

# For a shell where compinit has not run. Running it here would change how everything else completes.
_ad_compctl() {
  emulate -L zsh
  local -a words answer
  local current
  read -cA words
  read -cn current
  answer=("${(@f)$(ad complete zsh "${(@Q)words[2,current-1]}" "${(Q)1}" 2>/dev/null)}")
  reply=("${(@)${(@)answer[2,-1]}%%$'\t'*}")
  [[ $answer[1] != programs ]] || reply=(${(k)commands})
}

if [[ ${zsh_eval_context[-1]} == loadautofunc ]]; then
  _ad "$@"
elif (( ${+functions[compdef]} )); then
  compdef _ad ad
else
  compctl -K _ad_compctl + -f -x 's[--] n[1,=]' -f -- ad
fi
