// Turning what a terminal sends into keys and pastes.

// deno-lint-ignore-file no-control-regex

export interface Key {
  /** `text`, `paste`, or a key such as `enter`, `up`, `ctrl-a` or `alt-left`. */
  name: string;
  /** What `text` and `paste` insert. */
  text: string;
}

const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";
/** Nobody types this much between two reads. */
const LONGEST_TYPED = 200;

const WAIT_MS = {
  /** Lines that come closer together than this are one paste. */
  line: 25,
  /** A slow link can split an arrow's sequence, whose first half alone is Esc. */
  sequence: 100,
  /** A paste whose closing bracket was lost must not swallow every later key. */
  paste: 5000,
};

const NAMES: Readonly<Record<string, string>> = {
  "\r": "enter",
  "\n": "enter",
  "\r\n": "enter",
  "\t": "tab",
  "\x7f": "backspace",
  "\b": "backspace",
  "\x1b": "escape",
  "\x1b[13;2u": "alt-enter",
  "\x1b[27;2;13~": "alt-enter",
};

const SEQUENCE_NAMES: Readonly<Record<string, string>> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  H: "home",
  F: "end",
  "1~": "home",
  "7~": "home",
  "4~": "end",
  "8~": "end",
  "3~": "delete",
  "5~": "page-up",
  "6~": "page-down",
};

/** An escape sequence, Alt with a key, a run of text, or one control character. */
const TOKEN =
  /\x1b?\x1b(?:\[[0-?]*[ -/]*[@-~]|O[@-~])|\x1b[^\x1b\x03]|[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f]+|[^]/gu;
const UNFINISHED_SEQUENCE = /\x1b(?:\[[0-?]*|O)?$/;
/** More of a paste may follow it. */
const LINE_END = /[\r\n]$/;

function nameOf(token: string): string {
  const known = NAMES[token];
  if (known) return known;
  if (token.length === 1) {
    return `ctrl-${String.fromCharCode(token.charCodeAt(0) + 64)}`.toLowerCase();
  }
  const [, number, modifier, final] = /^\x1b[[O](\d*)(?:;(\d+))?([@-~])$/.exec(token) ?? [];
  if (final) {
    const name = SEQUENCE_NAMES[final === "~" ? `${number}~` : final] ?? "unknown";
    // Ctrl and Alt both move by words.
    return Number(modifier) > 2 ? `alt-${name}` : name;
  }
  const rest = token.slice(1);
  return `alt-${/^[\x00-\x1f\x7f]/.test(rest) ? nameOf(rest) : rest}`;
}

function pasted(text: string): Key {
  return { name: "paste", text: text.replace(/\r\n?/g, "\n") };
}

/** A terminal without bracketed paste sends a paste as if it were typed, only faster. */
function keysOfText(run: string): Key[] {
  const lineEnd = /\r\n$|[\r\n]$/.exec(run.slice(-2))?.[0] ?? "";
  const body = run.slice(0, run.length - lineEnd.length);
  if (body.length > LONGEST_TYPED || /[^\r\n][\r\n]+[^\r\n]/.test(body)) {
    return [pasted(body), ...lineEnd ? [{ name: "enter", text: "" }] : []];
  }
  return Array.from(run.matchAll(/\r\n|[^]/gu), ([text]) => {
    const name = NAMES[text];
    return name ? { name, text: "" } : { name: "text", text };
  });
}

function keysOf(input: string): Key[] {
  return Array.from(input.matchAll(TOKEN)).flatMap(([token]) =>
    /^[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/.test(token)
      ? { name: nameOf(token), text: "" }
      : keysOfText(token)
  );
}

export class KeyDecoder {
  #held: string[] = [];
  #pasting = false;
  /** The end of the last input, which may be the first half of a paste's bracket. */
  #tail = "";

  /** If input is held back, how long to wait for more of it before `flush`. */
  get waitMs(): number | undefined {
    if (this.#pasting) return WAIT_MS.paste;
    if (this.#held.length === 0) return undefined;
    return UNFINISHED_SEQUENCE.test(this.#tail) ? WAIT_MS.sequence : WAIT_MS.line;
  }

  push(input: string): Key[] {
    const bracket = this.#pasting ? PASTE_END : PASTE_START;
    const recent = this.#tail + input;
    this.#held.push(input);
    this.#tail = recent.slice(1 - bracket.length);
    if (!recent.includes(bracket)) {
      const more = this.#pasting || input.length > LONGEST_TYPED || this.#held.length > 1 ||
        UNFINISHED_SEQUENCE.test(this.#tail) || LINE_END.test(this.#tail);
      return more ? [] : this.flush();
    }
    const all = this.#take();
    const at = all.indexOf(bracket);
    const keys = this.#pasting ? [pasted(all.slice(0, at))] : keysOf(all.slice(0, at));
    this.#pasting = !this.#pasting;
    const rest = all.slice(at + bracket.length);
    return rest ? [...keys, ...this.push(rest)] : keys;
  }

  /** Takes what is held for what it is, since no more has come. */
  flush(): Key[] {
    const keys = this.#pasting ? [pasted(this.#take())] : keysOf(this.#take());
    this.#pasting = false;
    return keys;
  }

  #take(): string {
    this.#tail = "";
    return this.#held.splice(0).join("");
  }
}
