import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import type { Periods } from "../data/periods.ts";
import { longDay, shortDay } from "../view/format.ts";

const { document } = parseHTML("<!doctype html><html><body></body></html>");

/** About the width of a card, on a phone as on a desk, so that the text is hardly scaled. */
const WIDTH = 340;
const HEIGHT = 150;
const TICKS = 4;

export interface Frame {
  periods: Periods;
  /** What the chart shows, for those who cannot see it. */
  label: string;
  format(value: number): string;
  /** The greatest value. */
  top: number;
  wholeNumbers?: boolean | undefined;
}

export function periodName({ unit, starts }: Periods, index: number): string {
  const day = longDay(starts[index] ?? "");
  return unit === "month" ? day.slice(2) : unit === "week" ? `Week of ${day}` : day;
}

/** Draws marks whose x is the index of a period, and gives SVG that needs no inline style. */
export function drawOverTime({ periods, label, format, top, wholeNumbers }: Frame, marks: Plot.Markish[]): string {
  const { unit, starts } = periods;
  const step = Math.ceil(starts.length / TICKS);
  const ticks = starts.flatMap((_, index) =>
    (starts.length - 1 - index) % step === Math.floor(step / 3) ? index : [],
  );
  const chart = Plot.plot({
    document,
    width: WIDTH,
    height: HEIGHT,
    marginTop: 8,
    marginRight: 4,
    marginBottom: 22,
    marginLeft: 38,
    x: {
      domain: [-0.5, starts.length - 0.5],
      ticks,
      tickFormat: (index: number) => (unit === "month" ? periodName(periods, index) : shortDay(starts[index] ?? "")),
      tickSize: 3,
      label: null,
    },
    y: {
      domain: [0, Math.max(top, wholeNumbers ? 3 : top || 1)],
      nice: 3,
      ticks: 3,
      tickFormat: format,
      tickSize: 0,
      tickPadding: 6,
      grid: true,
      label: null,
    },
    marks: [...marks, Plot.ruleY([0], { stroke: "var(--line-strong)" })],
  });
  chart.querySelector("style")?.remove();
  for (const group of chart.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
  for (const [name, value] of Object.entries({ class: "chart", role: "img", "aria-label": label }))
    chart.setAttribute(name, value);
  return chart.outerHTML;
}
