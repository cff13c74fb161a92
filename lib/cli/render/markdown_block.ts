// One block of Markdown as lines.
import type { MarkedToken, Token, Tokens } from "marked";
import { stringWidth } from "../output/width.ts";
import { glyphsFor } from "./glyphs.ts";
import { inlineSpans } from "./markdown_inline.ts";
import { LiteralAwareLexer } from "./markdown_literals.ts";
import { tableLines } from "./markdown_table.ts";
import { type Canvas, hang, type Span, wrapExactly, wrapWords } from "./wrap.ts";

/** Below this, further nesting is shown as it was written. */
const NARROWEST = 10;
/** The parser calls itself once for each of these marks, and rereads the block each time. */
const DEEPLY_NESTED = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){20}/m;

export interface BlockCanvas extends Canvas {
  /** Whether a line may be left for the terminal to wrap, which keeps it whole when copied. */
  overflow: boolean;
}

export function blockLines(source: string, canvas: BlockCanvas): string[] {
  return DEEPLY_NESTED.test(source)
    ? prose([{ text: source }], canvas)
    : linesOf(new LiteralAwareLexer({ gfm: true }).lex(source), canvas);
}

function prose(spans: readonly Span[], { width, overflow }: BlockCanvas): string[] {
  return wrapWords(spans, width, { keepAddresses: overflow });
}

function linesOf(tokens: readonly Token[], canvas: BlockCanvas): string[] {
  const { width, style } = canvas;
  const { rule, branch } = glyphsFor(style);
  return (tokens as readonly MarkedToken[]).flatMap((token) => {
    switch (token.type) {
      case "space":
        return "";
      case "checkbox":
        return [];
      case "paragraph":
      case "text":
        return prose(inlineSpans(token.tokens ?? [token], style), canvas);
      case "heading":
        return headingLines(token, canvas);
      case "hr":
        return style.dim(rule.repeat(Math.min(width, 40)));
      case "blockquote": {
        const bar = `${style.dim(branch)} `;
        return hang(nested(token, canvas, 2), bar, bar);
      }
      case "list":
        return token.items.flatMap((item) => itemLines(item, canvas));
      case "table":
        return tableLines(token, canvas);
      case "code":
        return token.text.split("\n").flatMap((text) =>
          wrapExactly([{ text, paint: style.cyan }], canvas.overflow ? Infinity : width)
        );
      default:
        // HTML and the definitions of links, which a browser would not show.
        return prose([{ text: token.raw.trimEnd() }], canvas);
    }
  });
}

function nested(
  { tokens, text }: Tokens.Blockquote | Tokens.ListItem,
  canvas: BlockCanvas,
  indent: number,
): string[] {
  const inner = { ...canvas, width: canvas.width - indent };
  const lines = inner.width < NARROWEST ? prose([{ text }], inner) : linesOf(tokens, inner);
  return lines.length > 0 ? lines : [""];
}

function headingLines({ tokens, depth }: Tokens.Heading, canvas: BlockCanvas): string[] {
  const { style, width } = canvas;
  const paint = depth === 1 ? (text: string) => style.bold(style.underline(text)) : style.bold;
  const lines = prose(inlineSpans(tokens, style, paint), canvas);
  if (style.coloured) return lines;
  const length = Math.min(width, Math.max(...lines.map((line) => stringWidth(line))));
  return [...lines, (depth === 1 ? "=" : glyphsFor(style).rule).repeat(length)];
}

function itemLines(item: Tokens.ListItem, canvas: BlockCanvas): string[] {
  const number = /^\s*(\d+[.)])/.exec(item.raw)?.[1];
  const box = item.task ? `[${item.checked ? "x" : " "}] ` : "";
  const marker = `${number ?? glyphsFor(canvas.style).bullet} ${box}`;
  return hang(nested(item, canvas, marker.length), marker);
}
