import { type Fields, fieldsOf, numberOf } from "../input/json.ts";
import type { Source } from "../transcript/source.ts";
import { countOf, type Usage } from "../transcript/usage.ts";

/** Dollars for one response; a figure above this is damage. */
const MOST_COST = 1e6;

/** pi writes 0 where it knows no price, so 0 is a figure only when the provider gave it. */
function costOf(cost: Fields): number | undefined {
  const total = numberOf(cost.total);
  if (total === undefined || total < 0 || total > MOST_COST) return undefined;
  return total > 0 ? total : cost.totalFromProvider === true ? 0 : undefined;
}

export function usageOf(usage: Fields, model: string, source: Source): Usage {
  const [input, output] = [countOf(usage.input, source), countOf(usage.output, source)];
  const [cache_read, cache_write] = [countOf(usage.cacheRead, source), countOf(usage.cacheWrite, source)];
  const cache_write_1h = Math.min(cache_write, countOf(usage.cacheWrite1h, source));
  const cost = costOf(fieldsOf(usage.cost));
  return {
    model,
    input,
    output,
    cache_read,
    cache_write,
    ...(cache_write_1h > 0 && { cache_write_1h }),
    ...(cost !== undefined && { cost }),
  };
}
