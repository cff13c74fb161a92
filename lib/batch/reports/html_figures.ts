// The top of the page: the table of agents, and the plot of their pass rates against their costs.
import { formatCost } from "../../runs/mod.ts";
import { agentLabel } from "../agents.ts";
import type { AgentSummary, Summary } from "../summary.ts";
import { type Markup, markup } from "./markup.ts";
import { costOf, describeComparison, FIGURES, notesOn, percent } from "./wording.ts";

/** As many as page.css has. */
const COLOURS = 6;
/** The plot's size, and the edges of the area within its axes. */
const PLOT = { width: 320, height: 176, left: 40, right: 296, top: 12, bottom: 138 };

function letterOf(index: number): string {
  return index < 26 ? String.fromCharCode(65 + index) : String(index + 1);
}

/** The letter that stands for an agent throughout the page. A lone agent needs none. */
export function badgeOf(index: number, { length }: readonly unknown[]): Markup | false {
  return length > 1 && markup`<b class="badge agent${index % COLOURS}">${letterOf(index)}</b>`;
}

export function figuresOf(summary: Summary): Markup {
  const { agents } = summary;
  const rows = agents.map((agent, index) => {
    const cells = Object.values(FIGURES).map((figure) => markup`<td>${figure(agent)}</td>`);
    return markup`<tr><th scope="row">${badgeOf(index, agents)}${
      agentLabel(agent)
    }</th>${cells}</tr>\n`;
  });
  const comparisons = agents.map((agent) =>
    agent.comparison &&
    markup`<p><b>${agentLabel(agent)} against ${agentLabel(agents[0]!)}:</b> ${
      describeComparison(summary, agent.comparison)
    }</p>\n`
  );
  return markup`<div class="figures"><div>
<div class="wide"><table>
<thead><tr><th>Agent</th>${
    Object.keys(FIGURES).map((name) => markup`<th>${name}</th>`)
  }</tr></thead>
<tbody>\n${rows}</tbody>
</table></div>
${comparisons}<p class="faint">${notesOn(summary).join(" ")}</p>
</div>${plotOf(agents)}</div>`;
}

/** It leaves out an agent whose cost is not known. */
function plotOf(agents: readonly AgentSummary[]): Markup | false {
  const priced = agents.filter(({ costUsd }) => costUsd !== null);
  if (priced.length < 2) return false;
  const { width, height, left, right, top, bottom } = PLOT;
  const mostUsd = roundedUp(Math.max(...priced.map(({ costUsd }) => costUsd!)));
  const leastRate = Math.floor(Math.min(...priced.map(({ interval }) => interval[0])) * 5) / 5;
  const xOf = (usd: number): number => Math.round(left + (right - left) * usd / mostUsd);
  const yOf = (rate: number): number =>
    Math.round(top + (bottom - top) * (1 - rate) / (1 - leastRate));
  const axes = [0, 0.5, 1].map((share) => {
    const [rate, usd] = [leastRate + (1 - leastRate) * share, mostUsd * share];
    const y = yOf(rate);
    return markup`<path class="grid" d="M${left} ${y}H${right}"/>
<text x="${left - 6}" y="${y + 4}" text-anchor="end">${percent(rate)}</text>
<text x="${xOf(usd)}" y="${bottom + 16}" text-anchor="middle">${
      usd > 0 ? formatCost(usd) : "$0"
    }</text>\n`;
  });
  const taken: { x: number; y: number }[] = [];
  const points = priced.map((agent) => {
    const index = agents.indexOf(agent);
    const [x, y] = [xOf(agent.costUsd!), yOf(agent.passRate)];
    const [low, high] = agent.interval.map(yOf);
    // Equal agents share a point, so a letter moves aside until it has room.
    const letter = { x: x + 8, y: y + 4 };
    while (taken.some((other) => Math.hypot(other.x - letter.x, other.y - letter.y) < 11)) {
      letter.x += 4;
    }
    taken.push(letter);
    return markup`<g class="agent${index % COLOURS}"><title>${agentLabel(agent)}: ${
      percent(agent.passRate)
    } for ${
      costOf(agent)
    }</title><path d="M${x} ${low}V${high}"/><circle cx="${x}" cy="${y}" r="4.5"/>
<text x="${letter.x}" y="${letter.y}">${letterOf(index)}</text></g>\n`;
  });
  const caption = "Pass rate, with its 95% interval, against cost";
  return markup`<svg class="plot" viewBox="0 0 ${width} ${height}" role="img" aria-label="${caption}">
${axes}${points}<text x="${(left + right) / 2}" y="${
    height - 4
  }" text-anchor="middle">${caption}</text>
</svg>`;
}

/** A round end for an axis, with a little room beyond `value`. */
function roundedUp(value: number): number {
  const least = value * 1.1 || 1;
  const unit = 10 ** Math.floor(Math.log10(least));
  return Math.ceil(least / unit) * unit;
}
