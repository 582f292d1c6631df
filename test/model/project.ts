/** The project that the model works on. Its tests read only what is committed, so a clone can judge it. */
export const FILES = {
  '.gitignore': 'out/\nlib/\nvendor/\n*.log\n.env\n',
  'CHANGES.txt': 'Changes\n',
  'notes/settings.txt': 'colour\n',
  'plugins/first.sh': 'true\n',
  'src/main.sh': '. ./module.sh\n',
  'src/module.sh': 'true\n',
  // Like many real builds, it never cleans out/, takes its sources from a variable, and finds its plugins.
  'test.sh': `set -e
sources=\${APP_SOURCES:-src}
mkdir -p out
cp -R "$sources/." out
for source in "$sources"/*.sh; do (cd out && . "./\${source##*/}"); done
for plugin in plugins/*.sh; do [ ! -f "$plugin" ] || . "./$plugin"; done
`,
};

/** Commits FILES and pushes them. The branch `old` is from before the project had settings. */
export const FIRST_COMMITS = `
git init -q --template= .
git add -A
git commit -qm 'chore: start'
git branch old
printf '[test]\\ncommand = "sh test.sh"\\n' > .ad.toml
git add -A
git commit -qm 'chore: add settings'
git init -q --bare --template= "$HOME/origin.git"
git remote add origin "$HOME/origin.git"
git push -qu origin main
`;

/** Shell functions that every script of the model may call. */
export const HELPERS = `
stage() { git add -A --sparse -- . ':!nested-*'; }
commit() { stage; git commit -q --allow-empty "$@"; }

# Settles conflicts by keeping both sides.
keep_both() {
  git diff -z --name-only --diff-filter=U | tr '\\0' '\\n' | while read -r file; do
    [ -f "$file" ] && [ ! -L "$file" ] || continue
    grep -v '^[<=>]\\{7\\}' "$file" > "$TMPDIR/settled" || :
    cat "$TMPDIR/settled" > "$file"
  done
  stage
}

# Whether a fresh clone of a repository's branch passes the tests.
passes() (
  clone=$(mktemp -d)
  git clone -q --template= -b "$2" "$1" "$clone" && cd "$clone" && sh test.sh
)

# Goes to a teammate's clone, which is level with the origin.
as_teammate() {
  cd "$(mktemp -d)"
  git clone -q --template= "$HOME/origin.git" .
}
`;
