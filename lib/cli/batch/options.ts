// The flags that `batch` and `eval` share.
import { CASE_FORMATS, type CaseFormat } from "../../batch/cases/formats.ts";
import type { AnyOption } from "../parse/option.ts";
import {
  booleanOption,
  decimalOption,
  durationOption,
  enumOption,
  integerOption,
  listOption,
  textOption,
} from "../parse/options.ts";
import { fileOption, textFileOption } from "../resource/long_values.ts";
import {
  goalOptions,
  limitOptions,
  mountOptions,
  settingOptions,
  type SetupFlags,
  toolOptions,
  under,
} from "../runs/options.ts";

export interface BatchFlags extends SetupFlags {
  cases: string;
  casesFormat?: CaseFormat | "";
  encoding?: string;
  ignoreField?: string[];
  only?: string[];
  limit?: number;
  /** Only `eval` has this flag. */
  expect?: string[];
  prompt?: string;
  promptFile?: string;
  dryRun?: boolean;
  results?: string;
  outputDir?: string;
  retryFailed?: boolean;
  fresh?: boolean;
  jobs?: number;
  caseTimeout?: number;
  maxTotalCost?: number;
}

export const DEFAULT_JOBS = 4;
const MOST_JOBS = 1000;

export function batchOptions(): AnyOption[] {
  return [
    ...under("Cases", [
      fileOption("--cases <path>", "JSON Lines, JSON, YAML, CSV, TSV, Excel or text; - is stdin")
        .makeOptionMandatory(),
      enumOption("--cases-format <format>", "Their format (default: by the file's name)", {
        choices: CASE_FORMATS,
        anyCase: true,
      }),
      textOption("--encoding <name>", "Their encoding, such as windows-1252 (default: UTF-8)"),
      listOption("--ignore-field <name>", "Drop this field, whatever its name means to ork"),
      listOption("--only <id>", "Run only this case; * is any text"),
      integerOption("--limit <n>", "Run only the first so many cases", { min: 1 }),
      textOption("--prompt <template>", "Make each prompt from this; {{NAME}} is a case's field"),
      textFileOption("--prompt-file <path>"),
      booleanOption("--dry-run", "Check the cases, and show the first prompts and the count"),
    ]),
    ...under("Results", [
      fileOption("--results <path>", "Keep a line for each run here, and go on from those it has"),
      booleanOption("--fresh", "Start anew, instead of going on from what is stored"),
      booleanOption("--retry-failed", "Run again what did not end ok in --results"),
      fileOption(
        "--output-dir <dir>",
        "Save the files that each run wrote, in a folder of its own",
      ),
    ]),
    ...under("Pace", [
      integerOption("-j, --jobs <n>", `Runs at a time (default: ${DEFAULT_JOBS})`, {
        min: 1,
        max: MOST_JOBS,
      }),
      durationOption("--case-timeout <duration>", "Stop a run that has worked for this long"),
      decimalOption("--max-total-cost <usd>", "Start no more runs once all have cost this much"),
    ]),
    ...mountOptions(),
    ...settingOptions(listOption("--model <model>", "Use this model; several are compared")),
    ...toolOptions(),
    ...limitOptions(),
    ...goalOptions(),
  ];
}
