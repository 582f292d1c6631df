# shellcheck shell=bash
# Completions for ad, in bash 3.2 or newer. They ask ad at each Tab.
_ad() {
  local wanted='' line
  COMPREPLY=()
  # COMP_WORDS is also split at = and :, so ad reads the line itself, and quotes its answers to fit.
  while IFS= read -r line; do
    if [ -z "$wanted" ]; then wanted=$line; elif [ -n "$line" ]; then COMPREPLY[${#COMPREPLY[@]}]=$line; fi
  done <<<"$(ad complete bash "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)"

  # bash 3.2 has no compopt, so there a word that matches nothing is taken for a file.
  case $wanted in
    files) ;;
    folders) compopt +o default -o dirnames 2>/dev/null ;;
    programs)
      while IFS= read -r line; do
        [ -z "$line" ] || COMPREPLY[${#COMPREPLY[@]}]=$line
      done <<<"$(compgen -c -- "$2")"
      compopt -o filenames 2>/dev/null
      ;;
    *) compopt +o default 2>/dev/null ;;
  esac
  return 0
}
complete -o default -F _ad ad
