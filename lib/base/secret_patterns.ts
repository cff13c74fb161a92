// Recognises secrets by a file's name or by its text. A false match withholds a file that an agent
// may need, so each pattern is for a format that ordinary source code does not have.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

const SECRET_FOLDER = /(^|\/)\.(ssh|aws|azure|gnupg|kube|secrets|envs?|env\.[^/]*)\//i;
const SECRET_FILE = new RegExp(
  `(^|/)(${
    [
      String.raw`\.env([._-][^/]*)?|\.envrc|\.dev\.vars|\.secrets|[^/]*\.env(\.local)?`,
      String.raw`[._]netrc|\.(pypirc|pgpass|my\.cnf|git-credentials|htpasswd|s3cfg|dockercfg)`,
      String.raw`\.(vault[-_](token|pass(word)?)(\.txt)?|terraformrc|credentials\.json)`,
      String.raw`\.docker/config\.json|\.cargo/credentials(\.toml)?|\.gem/credentials`,
      String.raw`env\.local|terraform\.tfvars`,
      String.raw`credentials\.tfrc\.json|application_default_credentials\.json`,
      String.raw`\.streamlit/secrets\.toml|\.(bash|zsh|psql|mysql|python|node_repl)_history`,
      String.raw`kubeconfig(\.ya?ml)?|id_(rsa|dsa|ecdsa|ed25519)(_sk)?`,
      String.raw`[^/]*\.(key|p12|pfx|jks|keystore|ppk|kdbx|keytab|kubeconfig|tfstate(\.\d+)?)`,
    ].join("|")
  })$`,
  "i",
);
/** What editors, file managers and browsers add to a name when they copy a file. */
const COPY_MARKS = [
  /(?<=^|\/)#|#$/g,
  /(~|\.(bak|backup|old|orig|save|sw[op]))$/i,
  /(( -)? copy| \(?\d+\)?| \([^/()]*copy[^/()]*\))+(?=(\.[^/ ]+)?$)/i,
];
const SAMPLE_FILE =
  /[._-](example|sample|template|dist|d\.ts)$|(^|\/)\.?(example|sample|template)\.env$/i;

/** Whether a file at this `/`-separated path usually holds secrets. A folder's path ends in `/`. */
export function isSecretPath(path: string): boolean {
  const original = COPY_MARKS.reduce((name, mark) => name.replace(mark, ""), path);
  const names = [path, original];
  // Vim puts a dot before a name that has none.
  if (/\.sw[op]$/.test(path)) names.push(original.replace(/(?<=^|\/)\.(?=[^/]+$)/, ""));
  return SECRET_FOLDER.test(path) ||
    (names.some((name) => SECRET_FILE.test(name)) && !SAMPLE_FILE.test(original));
}

export interface FoundSecret {
  /** Such as "a private key". It never quotes the secret. */
  kind: string;
  /** Where it starts in the text. */
  index: number;
}

/** The formats that secretlint lacks, or matches only in part. */
const OWN_PATTERNS: readonly { kind: string; pattern: RegExp; file?: RegExp }[] = [
  {
    kind: "a private key",
    // The key's own text must follow, so that a program which only mentions the heading is sent.
    pattern:
      /-----BEGIN [A-Z ]{0,20}PRIVATE KEY( BLOCK)?-----(\s|\\+[rn]|["'+,]){1,200}(Proc-Type:|Version:|Comment:|[A-Za-z0-9+/]{20})/,
  },
  // LS0t starts the base64 of a PEM file, which is how Kubernetes stores a key.
  { kind: "a private key", pattern: /(client-key-data|tls\.key)"?: *"?LS0t[A-Za-z0-9+/]{100}/ },
  { kind: "a private key", pattern: /AGE-SECRET-KEY-1[0-9A-Z]{58}/ },
  {
    kind: "an Orca API key",
    pattern:
      /\borca_((admin|platform)_(?=[\w-]{0,47}[A-Z])(?=[\w-]{0,47}[a-z])[\w-]{48}|(?=\w{0,39}[A-Z])(?=\w{0,39}[a-z])[A-Za-z0-9]{40}\b)/,
  },
  {
    kind: "a token for anthropic",
    pattern: /\bsk-ant-(admin|oat|ort)\d\d-(?=[\w-]{0,79}\d)[\w-]{80}/,
  },
  {
    kind: "a token for google",
    pattern: /\bGOCSPX-(?=[\w-]{0,27}[A-Z])(?=[\w-]{0,27}[a-z])[\w-]{28}/,
  },
  { kind: "a token for pypi", pattern: /\bpypi-AgEIcHlwaS5vcmc[\w-]{50}/ },
  // Most of these files hold only settings, which a build needs.
  {
    kind: "a registry token",
    pattern: /(_authToken|_auth|_password|npmAuthToken|npmAuthIdent)"?[ \t]*[=: ][ \t]*"?[^\s$"=]/,
    file: /(^|\/)\.(npmrc|yarnrc)[^/]*$/,
  },
];

type Scanner = (text: string) => FoundSecret | undefined;

/** Private keys are matched above, and a comment that silences a linter is no consent to send. */
const UNUSED_RULE = /-(gcp|privatekey|filter-comments)$/;
const URL_RULE = /-(basicauth|database-connection-string)$/;

// The rules are called directly: @secretlint/core keeps profiling entries for every file and rule.
const SCANNERS = rules
  .filter(({ meta }) => !UNUSED_RULE.test(meta.id))
  .map((rule): Scanner => {
    const isUrl = URL_RULE.test(rule.meta.id);
    const service = rule.meta.id.replace("@secretlint/secretlint-rule-", "");
    const kind = isUrl ? "a password in a URL" : `a token for ${service}`;
    const isReal = isUrl ? hasRealPassword : looksRandom;
    let found: FoundSecret | undefined;
    const { file } = rule.create({
      // A message's properties hold the secret itself, where its range may cover only a label.
      createTranslator: () => (_id: string, properties: object) => Object.values(properties),
      report({ message, range: [index] }: { message: unknown[]; range: [number] }): void {
        if (message.some((value) => isReal(String(value)))) found ??= { kind, index };
      },
    } as never, {});
    return (text) => {
      found = undefined;
      void file?.({ content: text, filePath: "", ext: "" } as never);
      return found;
    };
  });

/** A secret in the text, if it has one. `path` is the file's, for formats that depend on it. */
export function findSecret(text: string, path = ""): FoundSecret | undefined {
  for (const { kind, pattern, file } of OWN_PATTERNS) {
    const index = !file || file.test(path) ? text.search(pattern) : -1;
    if (index !== -1) return { kind, index };
  }
  for (const scan of SCANNERS) {
    const found = scan(text);
    if (found) return found;
  }
}

/**
 * Where a token starts in a message, or -1. It takes more for a token than `findSecret` does, since
 * a false match costs only a title or a line of history.
 */
export function indexOfToken(message: string): number {
  const found = findSecret(message);
  if (found) return found.index;
  const labelled = [...message.matchAll(LABELLED_VALUE)]
    .find(([, value = ""]) => /\d/.test(value) && /[a-z]/i.test(value) && !PLACEHOLDER.test(value));
  return (labelled ?? [...message.matchAll(/[\w+/-]{24,}/g)].find(([word]) => isOpaque(word)))
    ?.index ?? -1;
}

const LABELLED_VALUE =
  /(?<=(?:token|secret|passw(?:or)?d|key|bearer)["']?(?: is)?[ :=]{1,3}["']?)([\w+/-]{16,})/gi;

/** Random text in both cases. Hashes and ids have one case, and names seldom change it so often. */
function isOpaque(word: string): boolean {
  const body = word.replace(/^[a-z]+_/, "");
  const count = (pattern: RegExp): number => body.match(pattern)?.length ?? 0;
  const changes = count(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g);
  return Math.min(count(/[a-z]/g), count(/[A-Z]/g)) >= body.length / 6 &&
    changes >= body.length / 4;
}

const PLACEHOLDER = /example|your[-_]|(.)\1{7}|1234567|abcdefg/i;

/** Documentation and tests are full of tokens such as `xoxb-your-token` and `ghp_xxxx…`. */
function looksRandom(text: string): boolean {
  const classes = [/[a-z]/, /[A-Z]/, /\d/].filter((pattern) => pattern.test(text));
  return /^\S{12,}$/.test(text) && classes.length >= 2 && !PLACEHOLDER.test(text);
}

const TEST_HOST = /^[^.]*$|^127\.|(^|\.)(example|test|invalid|local|localhost)(\.|$)/i;

/** Compose files and tests give throwaway passwords to hosts that nobody else can reach. */
function hasRealPassword(url: string): boolean {
  const [, password = "", host = ""] = /\/\/[^:]*:([^@]*)@([\w.-]*)/.exec(url) ?? [];
  const isStrong = /\d/.test(password) && (password.length >= 16 || /[A-Z]/.test(password));
  return isStrong && looksRandom(password) && !TEST_HOST.test(host);
}
