import * as Plot from "@observablehq/plot";
import { type Periods, tally, type Unit } from "../data/periods.ts";
import { compact, oneLine, perHundred, plural, whole } from "../view/format.ts";
import { drawOverTime, periodName } from "./plot.ts";

/** The colours in tokens.css, of which the last is grey. */
const SERIES = 6;

/** How many periods the line of the failure rate pools. */
export const POOLED: Readonly<Record<Unit, number>> = { day: 7, week: 4, month: 3 };

export interface Chart {
  svg: string;
  /** Colours count from 1. */
  legend: { name: string; colour: number }[];
}

interface Series<Item> {
  name: string;
  colour: number;
  items: Item[];
}

export interface Bars<Item> {
  label: string;
  amount(item: Item): number;
  series?: (item: Item) => string;
  /** The series in the order of their colours, so that one has the same colour in every chart. */
  order?: readonly string[];
  /** The amounts are counts unless this is given. */
  format?: (value: number) => string;
  axisFormat?: (value: number) => string;
}

function seriesOf<Item>(items: readonly Item[], { series = () => "", order = [""] }: Bars<Item>): Series<Item>[] {
  const named = order.length > SERIES ? order.slice(0, SERIES - 1) : order;
  const groups = Map.groupBy(items, (item) => named.indexOf(series(item)) + 1 || SERIES);
  return [...groups]
    .map(([colour, items]) => ({ name: oneLine(named[colour - 1] ?? "others", 40), colour, items }))
    .sort((a, b) => a.colour - b.colour);
}

export function barsOverTime<Item extends { day: string }>(
  periods: Periods,
  items: readonly Item[],
  bars: Bars<Item>,
): Chart {
  const { label, amount, format = whole, axisFormat = compact } = bars;
  const series = seriesOf(items, bars);
  const tops = periods.starts.map(() => 0);
  const blocks = series.flatMap(({ name, colour, items }) =>
    tally(periods, items, amount).flatMap((value, index) => {
      const y1 = tops[index] ?? 0;
      tops[index] = y1 + value;
      const title = `${periodName(periods, index)}${name && `, ${name}`}: ${format(value)}`;
      return value > 0
        ? { x1: index - 0.4, x2: index + 0.4, y1, y2: y1 + value, fill: `var(--series-${colour})`, title }
        : [];
    }),
  );
  const frame = { periods, label, format: axisFormat, top: Math.max(...tops), wholeNumbers: !bars.format };
  const marks = [Plot.rect(blocks, { x1: "x1", x2: "x2", y1: "y1", y2: "y2", fill: "fill", title: "title" })];
  return { svg: drawOverTime(frame, marks), legend: bars.series ? series : [] };
}

/** Failures per 100 calls. A dot's area shows its number of calls, and the line pools each period with those before it. */
export function failureRateOverTime(
  periods: Periods,
  items: readonly { day: string; calls: number; failures: number }[],
): Chart {
  const [calls, failures] = [
    tally(periods, items, (item) => item.calls),
    tally(periods, items, (item) => item.failures),
  ];
  const lately = (counts: number[], index: number): number =>
    counts.slice(Math.max(0, index + 1 - POOLED[periods.unit]), index + 1).reduce((a, b) => a + b);
  const points = calls.flatMap((count, index) => {
    const failed = failures[index] ?? 0;
    const title = `${periodName(periods, index)}: ${perHundred(failed, count)} per 100 of ${plural(count, "call")}`;
    return count > 0 ? { index, count, rate: (100 * failed) / count, title } : [];
  });
  // Where a window has no calls this is NaN, which leaves a gap in the line.
  const pooled = calls.map((_, index) => [index, (100 * lately(failures, index)) / lately(calls, index)]);
  const most = Math.max(1, ...calls);
  const frame = {
    periods,
    label: "Failures per 100 calls over time",
    format: compact,
    top: Math.max(0, ...points.map(({ rate }) => rate)),
  };
  const radius = { value: ({ count }: { count: number }): number => 1.5 + 3.5 * Math.sqrt(count / most), scale: null };
  const marks = [
    Plot.line(pooled, { stroke: "var(--fill-bad)", strokeWidth: 1.75 }),
    Plot.dot(points, { x: "index", y: "rate", r: radius, fill: "var(--fill-bad)", fillOpacity: 0.5, title: "title" }),
  ];
  return { svg: drawOverTime(frame, marks), legend: [] };
}
