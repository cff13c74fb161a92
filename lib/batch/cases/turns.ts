// A case that is a conversation.
import { quote, UsageError } from "../../base/errors.ts";
import { asArray, asObject, isObject, type Json } from "../../base/json.ts";
import { didYouMean, nearMatches } from "../../base/near_matches.ts";
import { checkedPrompt, isCorrection } from "../../runs/mod.ts";
import { CHECK_TYPES, type Expectation } from "../checks/types.ts";
import { ownExpectations } from "./expectations.ts";
import { Fields, type Given, isBlank } from "./fields.ts";

export interface Turn {
  prompt: string;
  /** Unset if it has no `expect`, which is not the same as an empty one. */
  expectations: Expectation[] | undefined;
}

export function turnsOf({ value, written }: Given, { isEval }: { isEval: boolean }): Turn[] {
  if (!Array.isArray(written) || written.length === 0) {
    throw new UsageError('"turns" is a list of prompts, or of maps with a prompt and an expect');
  }
  return written.map((item, index) => {
    try {
      const turn = turnOf(fieldsOf(asArray(value)[index], item), { isEval });
      if (index === 0 || !isCorrection(turn.prompt)) return turn;
      throw new UsageError("the prompt starts like one of ork's own requests for a correction");
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      throw new UsageError(`turn ${index + 1}: ${error.message}`, error);
    }
  });
}

function fieldsOf(value: Json | undefined, written: Json): Fields {
  const [fields, asWritten] = isObject(written)
    ? [asObject(value), written]
    : [{ prompt: written }, { prompt: written }];
  return new Fields({ fields, written: asWritten }, []);
}

function turnOf(fields: Fields, { isEval }: { isEval: boolean }): Turn {
  const prompt = fields.require("prompt").written ?? "";
  if (typeof prompt !== "string") throw new UsageError("the prompt is a list or a map, not a text");
  const whole = fields.get("expect");
  const expectations = isEval ? ownExpectations(whole, fields) : [];
  const stray = fields.unread().find((name) => !name.startsWith("expect."));
  if (stray !== undefined) {
    const meant = ["expect", ...CHECK_TYPES.map((type) => `expect.${type}`)];
    throw new UsageError(`a turn has a prompt and an expect, and no ${quote(stray)}`, {
      hints: didYouMean(
        [stray, `expect.${stray}`].flatMap((name) => nearMatches(name, meant))
          .slice(0, 1),
      ),
    });
  }
  const hasExpect = expectations.length > 0 || !isBlank(whole);
  return { prompt: checkedPrompt(prompt), expectations: hasExpect ? expectations : undefined };
}
