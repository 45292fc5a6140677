import { setTimeout as sleep } from 'node:timers/promises';

/** Waits, and says whether it waited the whole time: false once `signal` has aborted. */
export const pause = (ms: number, signal?: AbortSignal): Promise<boolean> =>
  sleep(ms, true, { signal }).catch(() => false);

/** Doubles from `firstMs` with each failure, a little unevenly so that many retries do not land together. */
export const backOffMs = (failures: number, firstMs: number, longestMs: number): number =>
  Math.min(firstMs * 2 ** (failures - 1), longestMs) * (0.8 + Math.random() * 0.2);

/** `2027-01-02 14:30 UTC` */
export const utcMinute = (time: Date | string | number): string =>
  `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
