// Emphasis, code and links within a line.
import type { MarkedToken, Token } from "marked";
import { safeText } from "../../base/text.ts";
import type { Paint, Style } from "../output/style.ts";
import { decodeEntities } from "./entities.ts";
import { unmaskLiterals } from "./markdown_literals.ts";
import type { Span } from "./wrap.ts";

export function inlineSpans(tokens: readonly Token[], style: Style, paint?: Paint): Span[] {
  const and = (inner: Paint): Paint => paint ? (text) => paint(inner(text)) : inner;
  // The parser decodes character references, so safe source can give unsafe text.
  const span = (text: string, own = paint): Span => ({
    text: safeText(unmaskLiterals(text)),
    paint: own,
  });

  return (tokens as readonly MarkedToken[]).flatMap((token): Span | Span[] => {
    switch (token.type) {
      case "strong":
        return inlineSpans(token.tokens, style, and(style.bold));
      case "em":
        return inlineSpans(token.tokens, style, and(style.italic));
      case "del":
        // Without its line, struck text would seem to stand.
        return style.coloured
          ? inlineSpans(token.tokens, style, and(style.strike))
          : span(token.raw);
      case "codespan":
        return style.coloured ? span(token.text, and(style.cyan)) : span(token.raw);
      case "link":
      case "image": {
        const address = span(token.href, and(style.underline));
        if (!token.text || token.text === token.href) return address;
        if (token.raw === token.text) return span(token.raw, address.paint);
        const title = token.title ? ` "${token.title}"` : "";
        return [...inlineSpans(token.tokens, style, paint), span(" ("), address, span(`${title})`)];
      }
      case "br":
        return span("\n");
      case "html":
        return span(/^<br\s*\/?>$/i.test(token.raw) ? "\n" : token.raw);
      case "text":
        return token.tokens
          ? inlineSpans(token.tokens, style, paint)
          : span(decodeEntities(token.text));
      case "escape":
        return span(token.text);
      default:
        return span(token.raw);
    }
  });
}
