/** The standard normal quantile for a two-sided 95% interval. */
const Z = 1.959963984540054;

/** Wilson's 95% score interval for a share that was observed on `count` independent cases. */
export function wilsonInterval(share: number, count: number): [low: number, high: number] {
  const weight = Z * Z / count;
  const centre = (share + weight / 2) / (1 + weight);
  const half = Math.sqrt(weight * share * (1 - share) + weight * weight / 4) / (1 + weight);
  return [share === 0 ? 0 : centre - half, share === 1 ? 1 : centre + half];
}

/**
 * The two-sided p-value of the exact sign-flip test, for the whole-number differences of pairs. It
 * is the chance of a total at least this far from zero if each difference were as likely to have
 * the other sign. For differences of -1, 0 and 1 that is the exact McNemar test.
 */
export function signFlipTest(differences: readonly number[]): number {
  const sizeOf = (sign: number): number =>
    differences.reduce((sum, difference) => sum + Math.max(0, sign * difference), 0);
  const smallerSide = Math.min(sizeOf(1), sizeOf(-1));
  // The chance that the differences which get a minus sign add up to each total, as far as matters.
  const chances = new Float64Array(smallerSide + 1);
  chances[0] = 1;
  for (const size of differences.map(Math.abs).filter(Boolean)) {
    for (let total = smallerSide; total >= 0; total--) {
      chances[total] = (chances[total]! + (total < size ? 0 : chances[total - size]!)) / 2;
    }
  }
  return Math.min(1, 2 * chances.reduce((sum, chance) => sum + chance));
}

const logFactorials = [0];

function logChoose(total: number, chosen: number): number {
  for (let n = logFactorials.length; n <= total; n++) {
    logFactorials.push(logFactorials[n - 1]! + Math.log(n));
  }
  return logFactorials[total]! - logFactorials[chosen]! - logFactorials[total - chosen]!;
}

/** The one-sided exact McNemar test: the chance of at least `losses` heads in that many tosses. */
export function mcNemarTest({ losses, gains }: { losses: number; gains: number }): number {
  const tosses = losses + gains;
  let chance = 0;
  for (let heads = tosses; heads >= losses; heads--) {
    chance += Math.exp(logChoose(tosses, heads) - tosses * Math.LN2);
  }
  return Math.min(1, chance);
}

/**
 * Fisher's one-sided exact test, for two agents with `runs` runs each: the chance that the first
 * gets at least `before` of all the passes, if each run is as likely to hold one.
 */
export function fisherTest(
  { before, after, runs }: { before: number; after: number; runs: number },
): number {
  const passes = before + after;
  let chance = 0;
  for (let first = before; first <= Math.min(runs, passes); first++) {
    chance += Math.exp(
      logChoose(runs, first) + logChoose(runs, passes - first) - logChoose(2 * runs, passes),
    );
  }
  return Math.min(1, chance);
}

/** The standard normal distribution function, to within 0.0004. */
export function normalCdf(z: number): number {
  return 1 / (1 + Math.exp(-1.5976 * z - 0.070566 * z ** 3));
}

/** The value below which `share` of them lie, by linear interpolation between the two nearest. */
export function quantile(values: readonly number[], share: number): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below === undefined || above === undefined
    ? undefined
    : below + (above - below) * (place % 1);
}
