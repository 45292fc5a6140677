/** Stops the clock for a wait that is not the server's doing, and then starts it afresh. One wait at a time. */
export type OffTheClock = <T>(wait: () => Promise<T>) => Promise<T>;

/** Runs work with a signal that aborts with `outer` or at the deadline, and leaves no timer or listener behind. */
export async function withDeadline<T>(
  ms: number,
  outer: AbortSignal,
  work: (signal: AbortSignal, offTheClock: OffTheClock) => Promise<T>,
) {
  const controller = new AbortController();
  const onAbort = () => controller.abort(outer.reason);
  const expire = () => controller.abort(new Error(`The server did not answer within ${ms / 1000} s.`));
  let timer = setTimeout(expire, ms);
  let isOver = false;

  const offTheClock: OffTheClock = (wait) => {
    clearTimeout(timer);
    return wait().finally(() => {
      if (!isOver) timer = setTimeout(expire, ms);
    });
  };

  if (outer.aborted) onAbort();
  else outer.addEventListener('abort', onAbort);
  try {
    return await work(controller.signal, offTheClock);
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    isOver = true;
    clearTimeout(timer);
    outer.removeEventListener('abort', onAbort);
  }
}
