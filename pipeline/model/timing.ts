/** Runs a stage and leaves its duration in Node's performance timeline, where the benchmark reads it. */
export async function timed<Result>(stage: string, work: () => Result | Promise<Result>): Promise<Result> {
  const start = performance.now();
  try {
    return await work();
  } finally {
    performance.clearMeasures(stage);
    performance.measure(stage, { start });
  }
}
