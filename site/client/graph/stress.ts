import { distancesFrom } from "./model.ts";

export interface Point {
  x: number;
  y: number;
}

const ROUNDS = 24;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Below 1, so that a long session curls up instead of stretching across the picture. */
const CURL = 0.72;

/** The shortest distance between two nodes, in lengths of an edge. */
const ROOM = 0.75;

function nudge(a: Point, b: Point, wanted: number, strength: number): void {
  const [dx, dy] = [a.x - b.x || 1e-6, a.y - b.y];
  const distance = Math.sqrt(dx * dx + dy * dy);
  const share = (strength * (distance - wanted)) / distance / 2;
  a.x -= share * dx;
  a.y -= share * dy;
  b.x += share * dx;
  b.y += share * dy;
}

/**
 * Places the nodes of a small graph so that their distances follow the number of steps between them: stress, lowered
 * a pair at a time with ever smaller moves. It takes quadratic time, and gives the same places on every run.
 */
export function placeByStress(members: readonly number[], next: (node: number) => number[]): Point[] {
  const points = members.map((_, at) => ({
    x: Math.sqrt(at) * Math.cos(at * GOLDEN_ANGLE),
    y: Math.sqrt(at) * Math.sin(at * GOLDEN_ANGLE),
  }));
  const pairs: { a: Point; b: Point; wanted: number; order: number }[] = [];
  for (const [at, a] of points.entries()) {
    const steps = distancesFrom(members[at] ?? 0, next);
    for (const [other, b] of points.slice(0, at).entries()) {
      const wanted = (steps.get(members[other] ?? 0) ?? 3) ** CURL;
      pairs.push({ a, b, wanted, order: Math.imul(pairs.length, 0x9e3779b1) });
    }
  }
  // In a regular order, the moves would push all nodes the same way.
  pairs.sort((first, second) => first.order - second.order);
  for (let round = 0; round < ROUNDS; round++) {
    const rate = 30 * 0.002 ** (round / (ROUNDS - 1));
    for (const { a, b, wanted } of pairs) nudge(a, b, wanted, Math.min(1, rate / (wanted * wanted)));
  }
  // The many neighbours of one node all want the same ring, and crowd it.
  for (let round = 0, crowded = true; round < ROUNDS && crowded; round++) {
    crowded = false;
    for (const { a, b } of pairs) {
      if ((a.x - b.x) ** 2 + (a.y - b.y) ** 2 >= (0.95 * ROOM) ** 2) continue;
      nudge(a, b, ROOM, 1.5);
      crowded = true;
    }
  }
  return points;
}
