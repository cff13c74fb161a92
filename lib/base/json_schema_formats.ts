// String formats, as wide as zod and pydantic mean them. The RFCs refuse values that those libraries
// write and read, such as a time with no zone, and each refusal would cost a correction.
import { compilePattern } from "./pattern.ts";

const TIME = /^([01]\d|2[0-3]):[0-5]\d(:([0-5]\d|60)(\.\d+)?)?(z|[+-]([01]\d|2[0-3]):?[0-5]\d)?$/i;
const DURATION =
  /^[+-]?P(?!$)([\d.]+Y)?([\d.]+M)?([\d.]+W)?([\d.]+D)?(T(?!$)([\d.]+H)?([\d.]+M)?([\d.]+S)?)?$/;
const LABEL = /^(?!-)[\p{L}\p{M}\d-]{1,63}(?<!-)$/u;
const OCTET = /^(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$/;

function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

function isHostname(text: string): boolean {
  return text.length <= 253 && text.replace(/\.$/, "").split(".").every((part) => LABEL.test(part));
}

function isUrl(text: string): boolean {
  return !/\s/.test(text) && URL.canParse(text);
}

function isPattern(text: string): boolean {
  try {
    compilePattern(text);
    return true;
  } catch {
    return false;
  }
}

/** Any other format is an annotation, and is not checked. */
export const FORMATS: Readonly<Record<string, (text: string) => boolean>> = {
  "date": isDate,
  "time": (text) => TIME.test(text),
  "date-time": (text) =>
    isDate(text.slice(0, 10)) && /[t ]/i.test(text.charAt(10)) && TIME.test(text.slice(11)),
  "duration": (text) => DURATION.test(text),
  "email": (text) => isHostname(/^[^\s@]+@(.+)$/.exec(text)?.[1] ?? ""),
  "hostname": isHostname,
  "ipv4": (text) =>
    text.split(".").length === 4 && text.split(".").every((part) => OCTET.test(part)),
  "ipv6": (text) => /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]`),
  "json-pointer": (text) => /^(\/|$)/.test(text) && !/~(?![01])/.test(text),
  "regex": isPattern,
  "uri": isUrl,
  "url": isUrl,
  "uri-reference": (text) => !/[\s\\]/.test(text),
  "uuid": (text) => /^(urn:uuid:)?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text),
};
