import { setImmediate } from 'node:timers/promises';

/**
 * Lets many callers share a round trip. What is asked in one round of the event loop, or while a batch is on its way, goes in the next
 * batch, so nobody waits for a timer. `send` gives a result for each item, in order.
 */
export function batched<Item, Result>(send: (items: Item[]) => Promise<Result[]>): (item: Item) => Promise<Result> {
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
      last = results.catch(() => {});
    }
    const { items, results } = next;
    const index = items.push(item) - 1;
    return (await results)[index] as Result;
  };
}
