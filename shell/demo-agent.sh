#!/bin/sh
# A scripted agent for `ad demo`. It fires the real hook, and keeps a transcript, in Claude Code's form.
for prompt; do :; done
prompt=$(printf %s "${prompt#/* }" | tr -cd 'A-Za-z0-9 .,')
turn=0 row=0
transcript=$HOME/transcript-$AD_LAUNCH.jsonl

fire() {
  printf '{"session_id":"%s","hook_event_name":"%s","prompt_id":"turn-%s","transcript_path":"%s"%s}\n' \
    "$AD_LAUNCH" "$1" "$turn" "$transcript" "${2:+,$2}" | /bin/sh "$DEMO_HOOK" claude $$ "$3"
}
record() {
  row=$((row + 1))
  printf '{"type":"%s","sessionId":"%s","timestamp":"%s","message":{"id":"%s","content":"%s"%s}}\n' \
    "$1" "$AD_LAUNCH" "$(date -u +%Y-%m-%dT%H:%M:%SZ)" "$AD_LAUNCH-$row" "$2" "${3:+,$3}" >>"$transcript"
}
# The token counts are made up, so that there is a cost to show.
record_reply() { record assistant "$1" '"model":"claude-sonnet-4-5","usage":{"input_tokens":24000,"output_tokens":'"${#1}00}"; }
say() {
  printf '\033[32m*\033[0m %s\n' "$1"
  record_reply "$1"
}
# Takes one key from the pane, or the answer that ad gives through the hook, whichever comes first.
ask() {
  reply=$HOME/reply-$AD_LAUNCH answer=''
  fire PermissionRequest "$1" dialog >"$reply" &
  printf '\n\033[1;33m%s\033[0m ' "$2"
  stty -icanon min 0 time 2
  until [ -n "$answer" ]; do
    answer=$(dd bs=1 count=1 2>/dev/null) || exit
    if grep -q '"deny"' "$reply"; then answer=n; elif [ -s "$reply" ]; then answer=y; fi
  done
  stty icanon
  echo
  fire PostToolUse "$1"
}
# An input box like Claude Code's, so that `ad send` finds it. A paste comes between marks, and may have several lines.
listen() {
  rule=────────────────────────────────────────
  stty -echoctl
  printf '\033[?2004h\n%s\n❯ \n%s\033[A\r❯ ' "$rule" "$rule"
  read -r typed || exit
  case $typed in
    *'[200~'*'[201~'*) printf '\033[2A\033[J' ;;
    *'[200~'*)
      printf '\033[H\033[J%s\n❯ [Pasted text]\n%s\n' "$rule" "$rule"
      while read -r line && [ "${line#*\[201~}" = "$line" ]; do :; done
      printf '\033[H\033[J'
      ;;
    *) printf '\033[2A\033[J' ;;
  esac
  prompt=$(printf %s "$typed" | sed 's/\[20[01]~//g' | tr -cd 'A-Za-z0-9 .,')
  printf '\033[?2004l> %s\n\n' "$prompt"
}
commit() { git add . && git commit -qm "$1"; }
# Replaces what $1 matches in login.js with $2, if it is still there.
mend() {
  grep -qs "$1" login.js && mended=$(sed "s|$1|$2|" login.js) && echo "$mended" >login.js
}
begin() {
  turn=$((turn + 1))
  record user "$prompt"
  fire UserPromptSubmit "\"prompt\":\"$prompt\""
}

fire SessionStart
printf '\033[1mA scripted agent\033[0m\n\n> %s\n\n' "$prompt"
begin

case $AD_TASK in
  login)
    code='export function login(user) {
  // TODO: check the password
  return true;
}'
    # shellcheck disable=SC2016 # the backticks are Markdown
    record_reply 'How a login goes:\n```mermaid\nflowchart LR\n  Form --> Check\n  Check --> Shop\n```'
    say 'The shop has no login yet, so I need to create a file.'
    printf '\n  \033[2mlogin.js\033[0m\n\033[32m%s\033[0m\n' "$(echo "$code" | sed 's/^/  + /')"
    content=$(echo "$code" | awk '{ printf "%s\\n", $0 }')
    ask '"tool_name":"Write","tool_input":{"file_path":"login.js","content":"'"$content"'"}' 'Write login.js? [y/n]'
    case $answer in
      n*) say 'Then I will leave it.' ;;
      *) echo "$code" >login.js && commit 'feat: add login' && say 'Wrote login.js, and committed it.' ;;
    esac
    ;;
  search)
    say 'Products have a title and a description.'
    options='[{"label":"Titles"},{"label":"Descriptions too"}]'
    ask '"tool_name":"AskUserQuestion","tool_input":{"questions":[{"question":"What should be searched?","options":'"$options"'}]}' \
      'What should be searched? [1: titles, 2: descriptions too]'
    say 'Thank you. That settles it.'
    ;;
  cart)
    for part in totals discounts shipping taxes storage rendering; do
      say "Moving $part into a file of its own"
      sleep 20
    done
    ;;
  prices)
    echo 'export const cents = (price) => Math.round(price * 100);' >prices.js
    commit 'fix: round prices to cents'
    say 'Prices are rounded, and the change is committed.'
    ;;
  *)
    echo "// $prompt" >"$AD_TASK.js"
    commit "feat: $AD_TASK"
    say "Wrote $AD_TASK.js, and committed it."
    ;;
esac

while fire Stop && listen; do
  begin
  case $prompt in
    'Your changes have been reviewed'*)
      mend 'return true' 'return user.isKnown' && commit 'fix: refuse unknown users' &&
        say 'Unknown users are now refused.'
      ;;
    'Your work could not land'*)
      mend '// TODO.*' 'if (!user.hasPassword) return false;' && commit 'fix: check the password' &&
        say 'The password is now checked, so the TODO has gone.'
      ;;
    *) false ;;
  esac || say 'My script ends here.'
done
