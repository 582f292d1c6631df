const MASK = '[masked]';

/** The start of a word, also after a line break that is spelled out, as in JSON. */
const START = String.raw`(?:\b|(?<=\\[nrt]))`;

const TOKENS = [
  /[sr]k[-_](?:ant|proj|live|test|or)[-_][\w-]{12,}/,
  /sk-[\w-]{20,}/,
  /(?:gh[pousr]|github_pat|npm|hf)_\w{20,}/,
  /(?:glpat|pypi|xox[a-z]|xapp)-[\w-]{16,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}/,
  /(?:AIza|ya29\.)[\w-]{30,}/,
  /(?<!-)eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
];

const NAME = '(?:passw(?:or)?d|passphrase|secret|token|credentials?|(?:api|access|private|secret)[_-]?key)';
const VALUE = String.raw`(?:\\?"[^"\n]*"?|'[^'\n]*'?|[^\s"']+)`;

/** Each keeps its first group, which says what the secret was. */
const SECRETS = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{1,50}-----|$)/gs,
  new RegExp(`()${START}(?:${TOKENS.map(({ source }) => source).join('|')})`, 'g'),
  /(authorization\\?["']?: ?\\?["']?(?:bearer|basic|token) |bearer (?=[\w.~+/=-]{16}))[\w.~+/=-]+/gi,
  /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,500}(?=@)/g,
  new RegExp(
    String.raw`(${NAME}\\?["']?[ \t]{0,20}[=:][ \t]{0,20}|--(?:[a-z]{1,20}-)?${NAME} (?!-))${VALUE}`,
    'gi',
  ),
];

/** Hides what looks like a credential. Call it before cutting text short: half a secret no longer looks like one. */
export function maskSecrets(text: string): string {
  return SECRETS.reduce((masked, secret) => masked.replace(secret, `$1${MASK}`), text);
}
