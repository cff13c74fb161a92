import assert from "node:assert/strict";
import { connectedTerminal } from "./support.ts";

const SET_UP = {
  bash: 'eval "$(ork completion bash)"',
  zsh: `exec zsh -fc 'mkdir z; ork completion zsh > z/_ork; ` +
    `echo "fpath=(z \\$fpath); autoload -U compinit; compinit -u -D" > .zshrc; ZDOTDIR=. exec zsh -d'`,
  fish: "exec fish --no-config -C 'ork completion fish | source'",
};
const ALIASES = {
  bash: ["alias o=ork r='ork runs'; complete -F _ork o r"],
  zsh: ["alias o=ork r='ork runs'", "setopt complete_aliases; compdef _ork o r"],
  fish: ["alias o=ork; alias r='ork runs'"],
};
const AWKWARD = `it's $(touch ran) "a:b" *!`;

for (const [shell, setUp] of Object.entries(SET_UP)) {
  Deno.test(`${shell} completes commands, flags, values, files and live names, also for an alias`, async () => {
    await using terminal = await connectedTerminal({}, { columns: 160 });
    const model = "claude-sonnet-4-6";
    const { id } = await terminal.engine.api("POST /v1/agents", { name: AWKWARD, model });
    await Deno.writeTextFile(terminal.dir.join("manifest.yaml"), "");
    await terminal.enter(setUp);
    let count = 0;
    const fresh = async () => {
      await terminal.enter(`clear; echo ready-${++count}`);
      await terminal.waitFor(new RegExp(`^ready-${count} *\n.*\\S`, "m"));
    };
    const completes = async (typed: string, expected: RegExp) => {
      await fresh();
      await terminal.type(typed);
      await terminal.press("Tab");
      await terminal.waitFor(expected);
    };

    const cases = {
      "ork agent envi": /ork agent environments/,
      "ork runs list --sta": /list --status/,
      "ork runs list --status=can": /--status=cancelled/,
      "ork runs list -o ya": /-o yaml/,
      "ork apply -f mani": /-f manifest.yaml/,
      "ork apply --file=mani": /--file=manifest.yaml/,
      "ork run hel": /ork run helper/,
    };
    for (const [typed, expected] of Object.entries(cases)) {
      await completes(typed, expected);
      await terminal.press("C-u");
    }
    for (const typed of ["it", "'it", '"it']) {
      await completes(`ork agent get -o id ${typed}`, /touch.*!/);
      await terminal.press("Enter");
      await terminal.waitFor(new RegExp(`^${id}`, "m"));
    }
    assert.ok(!terminal.dir.list().includes("ran"));

    for (const line of ALIASES[shell]) {
      await terminal.enter(line);
      const aliased = { "o agent envi": /o agent environments/, "r list --sta": /r list --status/ };
      for (
        const [typed, expected] of Object.entries({ ...aliased, "o apply -f mani": /-f manifest/ })
      ) {
        await completes(typed, expected);
        await terminal.press("C-u");
      }
    }
  });
}
