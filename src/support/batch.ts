import { setImmediate, setTimeout } from 'node:timers/promises';

/**
 * Lets many callers share a round trip. What is asked in one round of the event loop, or while a batch is on its way,
 * goes in the next batch. `send` gives a result for each item, in order. A batch of several shows that more are coming,
 * so the one after it is held for `lingerMs`. A caller who is alone never waits for a timer.
 */
export function batched<Item, Result>(
  send: (items: Item[]) => Promise<Result[]>,
  lingerMs = 0,
): (item: Item) => Promise<Result> {
  let next: { items: Item[]; results: Promise<Result[]> } | undefined;
  let last: Promise<unknown> = Promise.resolve();

  return async (item) => {
    if (!next) {
      const items: Item[] = [];
      const results = Promise.all([last, setImmediate()]).then(() => {
        next = undefined;
        return send(items);
      });
      next = { items, results };
      last = results.catch(() => {}).then(() => (lingerMs > 0 && items.length > 1 ? setTimeout(lingerMs) : undefined));
    }
    const { items, results } = next;
    const index = items.push(item) - 1;
    return (await results)[index] as Result;
  };
}
