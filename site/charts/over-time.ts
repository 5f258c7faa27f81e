import * as Plot from "@observablehq/plot";
import { type Periods, tally } from "../data/periods.ts";
import { compact, oneLine, perHundred, plural, whole } from "../view/format.ts";
import { drawOverTime, periodName } from "./plot.ts";

/** The colours in tokens.css, of which the last is grey. */
const SERIES = 6;

export interface Chart {
  svg: string;
  /** The names of the series, in the order of their colours. */
  legend: string[];
}

export interface Bars<Item> {
  label: string;
  amount(item: Item): number;
  series?: (item: Item) => string;
  /** For the series' order, where two charts should share their colours. */
  rank?: (item: Item) => number;
  /** The amounts are counts unless this is given. */
  format?: (value: number) => string;
  axisFormat?: (value: number) => string;
  width?: number;
}

function seriesOf<Item>(
  items: readonly Item[],
  { series = () => "", amount, rank = amount }: Bars<Item>,
): [string, Item[]][] {
  const weight = (group: Item[]): number => group.reduce((total, item) => total + rank(item), 0);
  const groups = [...Map.groupBy(items, series)].sort((a, b) => weight(b[1]) - weight(a[1]));
  if (groups.length <= SERIES) return groups;
  return [...groups.slice(0, SERIES - 1), ["others", groups.slice(SERIES - 1).flatMap(([, group]) => group)]];
}

export function barsOverTime<Item extends { day: string }>(
  periods: Periods,
  items: readonly Item[],
  bars: Bars<Item>,
): Chart {
  const { label, amount, format = whole, axisFormat = compact, width } = bars;
  const series = seriesOf(items, bars).map(([name, group]) => ({
    name: oneLine(name, 40),
    sums: tally(periods, group, amount),
  }));
  const tops = periods.starts.map(() => 0);
  const blocks = series.flatMap(({ name, sums }, colour) =>
    sums.flatMap((value, index) => {
      const y1 = tops[index] ?? 0;
      tops[index] = y1 + value;
      const title = `${periodName(periods, index)}${name && `, ${name}`}: ${format(value)}`;
      return value > 0
        ? { x1: index - 0.4, x2: index + 0.4, y1, y2: y1 + value, fill: `var(--series-${colour + 1})`, title }
        : [];
    }),
  );
  const frame = { periods, label, format: axisFormat, top: Math.max(...tops), wholeNumbers: !bars.format, width };
  const marks = [Plot.rect(blocks, { x1: "x1", x2: "x2", y1: "y1", y2: "y2", fill: "fill", title: "title" })];
  return { svg: drawOverTime(frame, marks), legend: bars.series ? series.map(({ name }) => name) : [] };
}

/** Failures per 100 calls. A dot's area shows its number of calls, and the line is the rate over all periods. */
export function failureRateOverTime(
  periods: Periods,
  items: readonly { day: string; calls: number; failures: number }[],
): Chart {
  const [calls, failures] = [
    tally(periods, items, (item) => item.calls),
    tally(periods, items, (item) => item.failures),
  ];
  const points = calls.flatMap((count, index) => {
    const failed = failures[index] ?? 0;
    const title = `${periodName(periods, index)}: ${perHundred(failed, count)} per 100 of ${plural(count, "call")}`;
    return count > 0 ? { index, count, rate: (100 * failed) / count, title } : [];
  });
  const most = Math.max(1, ...calls);
  const mean = (100 * failures.reduce((a, b) => a + b)) / (calls.reduce((a, b) => a + b) || 1);
  const frame = {
    periods,
    label: "Failures per 100 calls over time",
    format: compact,
    top: Math.max(0, ...points.map(({ rate }) => rate)),
  };
  const radius = { value: ({ count }: { count: number }): number => 1.5 + 3.5 * Math.sqrt(count / most), scale: null };
  const marks = [
    Plot.ruleY([mean], { stroke: "var(--muted)", strokeDasharray: "3 3" }),
    Plot.dot(points, { x: "index", y: "rate", r: radius, fill: "var(--fill-bad)", fillOpacity: 0.85, title: "title" }),
  ];
  return { svg: drawOverTime(frame, marks), legend: [] };
}
