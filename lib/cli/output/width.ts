// Measuring text in terminal cells. Loading this is slow, so only terminal views import it.
import stringWidth from "string-width";

export { stringWidth };

const graphemes = new Intl.Segmenter();

/** Cuts unpainted text to at most `width` cells, ending in `ellipsis` if anything was lost. */
export function fit(text: string, width: number, ellipsis: string): string {
  const room = width - ellipsis.length;
  let kept = "";
  let used = 0;
  for (const { segment } of graphemes.segment(text)) {
    used += stringWidth(segment);
    if (used > width) return room < 0 ? "" : kept + ellipsis;
    if (used <= room) kept += segment;
  }
  return text;
}
