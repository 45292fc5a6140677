import type { CallStatus } from '../store/generated/enums.ts';

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toFixed(1))} s`;
  if (ms < 3_600_000) return `${Math.round(ms / 60_000)} min`;
  return `${Number((ms / 3_600_000).toFixed(1))} h`;
}

/** A status in the words that its card uses. */
export const describeStatus = (status: CallStatus): string =>
  status === 'unknown' ? 'may have run' : status === 'dismissed' ? 'dismissed, may have run' : status;

/** Anyone can choose their name, so it never stands without the id. */
export const describePerson = (id: string, name?: string | null): string =>
  name && name !== id ? `${name} (${id})` : id;
