// Comparing text in which a number is one token, so that 5 is found in neither 25, -5 nor 5.5.

/** A hyphen after a word or a bracket is no minus sign, as in `A-5` and `10-5`. */
const SIGN = /(?<![a-z\d)\]-])[-−–](?=[$€£¥]?\.?\d)/.source;
const DIGITS = /(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+|(?<![a-z\d.])(?=\.\d))(?:\.\d+)*/.source;
const NUMBER = new RegExp(`(${SIGN})?([$€£¥]?)(${DIGITS})`, "gi");
// These are noncharacters, which no text holds.
const [OPEN, CLOSE] = ["\ufdd0", "\ufdd1"];

/**
 * The text with each number between marks, in one spelling. `5.00` is always 5. `5.10` is 5.1 only
 * `byValue`, since among words it may be a version. A leading zero always counts.
 */
function marked(text: string, { byValue }: { byValue: boolean }): string {
  return text.replace(NUMBER, (_, sign: string | undefined, currency: string, digits: string) => {
    const [whole, ...fractions] = digits.replaceAll(",", "").split(".");
    const isDecimal = fractions.length === 1 && (byValue || /^0+$/.test(fractions[0]!));
    if (isDecimal) fractions[0] = fractions[0]!.slice(0, fractions[0]!.search(/(?<!0)0*$/));
    const spelling = [whole || "0", ...fractions].filter(Boolean).join(".");
    return `${currency}${OPEN}${sign ? "-" : ""}${spelling}${CLOSE}`;
  });
}

function isNumber(text: string): boolean {
  return new RegExp(`^${NUMBER.source}$`).test(text.trim());
}

/** Whether `text` has `part` without cutting through a number. */
export function containsWhole(text: string, part: string): boolean {
  if (!/\d/.test(part)) return text.includes(part);
  const options = { byValue: isNumber(part) };
  return marked(text, options).includes(marked(part, options));
}

export function isSameNumber(one: string, other: string): boolean {
  return isNumber(other) &&
    marked(one.trim(), { byValue: true }) === marked(other.trim(), { byValue: true });
}
