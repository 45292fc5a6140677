const WINDOW_MS = 250;
const OVERLOADED_ABOVE = 0.9;

let since = performance.eventLoopUtilization();
let overloaded = false;

/** Whether this process's event loop has had next to no idle time of late. */
export function isOverloaded(): boolean {
  const { idle, active, utilization } = performance.eventLoopUtilization(since);
  if (idle + active >= WINDOW_MS) {
    since = performance.eventLoopUtilization();
    overloaded = utilization > OVERLOADED_ABOVE;
  }
  return overloaded;
}
