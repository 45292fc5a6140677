import type { Notes } from '../store/notes.ts';

const LIFETIME_MS = 7 * 24 * 3_600_000;
const MAX_KEPT = 10;

/** The `WWW-Authenticate` headers that turned an owner's calls away, newest first. Their next sign-in meets them all. */
export function challengesOf(notes: Notes, serverId: string, owner: string) {
  const key = `challenges:${serverId}:${owner}`;
  const read = async () => (await notes.get<string[]>(key)) ?? [];
  return {
    read,
    add: async (challenge: string) =>
      notes.set(key, [...new Set([challenge, ...(await read())])].slice(0, MAX_KEPT), LIFETIME_MS),
    clear: () => notes.set(key, undefined),
  };
}
