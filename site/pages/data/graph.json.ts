import { wholeGraph } from "../../data/graph/graph.ts";

export function GET(): Response {
  return Response.json(wholeGraph());
}
