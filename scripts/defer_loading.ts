// Rewrites the bundle so that a command loads only what it uses. Nothing here changes behaviour.

/** Chunks by file name. */
export type Bundle = ReadonlyMap<string, string>;

interface Rewrite {
  purpose: string;
  apply(code: string): string;
}

const builtin = (name: string): string => `globalThis.process.getBuiltinModule("node:${name}")`;

const COMMANDER = /^\/\/ .*\/commander\/.*\/command\.js$/m;

const EMITTER = `class EventEmitter {
  #listeners = new Map();
  on(name, listener) {
    this.#listeners.set(name, [...this.#listeners.get(name) ?? [], listener]);
    return this;
  }
  emit(name, ...args) {
    for (const listener of this.#listeners.get(name) ?? []) listener(...args);
  }
  listenerCount(name) {
    return this.#listeners.get(name)?.length ?? 0;
  }
}`;

const REWRITES: readonly Rewrite[] = [
  {
    // Deno reads every chunk that a literal import() names before it runs the first line.
    purpose: "hide lazy chunks from start-up analysis",
    apply: (code) => code.replace(/\bimport\(("\.\/[^"]+\.js")\)/g, "import(String($1))"),
  },
  {
    // Commander needs these only for features that ork does not use, and they are slow to load.
    purpose: "load commander's Node modules on first use",
    apply: (code) =>
      !COMMANDER.test(code) ? code : code
        .replace(
          /^import (\w+) from "node:(child_process|fs|path|process)";$/gm,
          (_, local, name) =>
            `const ${local} = new Proxy({}, { get: (_, key) => ${builtin(name)}[key] });`,
        )
        .replace(
          /^import \{ (stripVTControlCharacters)(?: as (\w+))? \} from "node:util";$/gm,
          (_, name, local = name) =>
            `const ${local} = (text) => /[\\x1b\\x9b]/.test(text) ? ${
              builtin("util")
            }.${name}(text) : text;`,
        ),
  },
  {
    purpose: "give commander the three methods that it takes from node:events",
    apply: (code) =>
      !COMMANDER.test(code)
        ? code
        : code.replace(/^import \{ EventEmitter \} from "node:events";$/m, () => EMITTER),
  },
  {
    // CommonJS packages ask only for Node's own modules, which their chunks can import.
    purpose: "import what CommonJS packages require",
    apply(code: string): string {
      const imports = new Set<string>();
      const rewritten = code.replace(/\b__require\("node:(\w+)"\)/g, (_, name) => {
        imports.add(`import __node_${name} from "node:${name}";\n`);
        return `__node_${name}`;
      });
      if (/(?<!function )\b__require\(/.test(rewritten)) {
        throw new Error("a package requires something other than a Node module");
      }
      return [...imports, rewritten].join("");
    },
  },
  {
    purpose: "drop node:module from the chunk of helpers that every command loads",
    apply: (code) =>
      code.replace(
        /^import \{ createRequire as (__deno\w+) .*\nvar __require = \1\(.*$/m,
        "var __require;",
      ),
  },
];

/** Throws when a rewrite finds nothing to do, which means that the bundler's output has changed. */
export function deferLoading(bundle: Bundle): Bundle {
  return REWRITES.reduce((chunks, { purpose, apply }) => {
    const rewritten = new Map([...chunks].map(([name, code]) => [name, apply(code)]));
    if ([...chunks].every(([name, code]) => rewritten.get(name) === code)) {
      throw new Error(`the bundle has changed shape: cannot ${purpose}`);
    }
    return rewritten;
  }, bundle);
}
