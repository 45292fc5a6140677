import type { Json } from '../support/json.ts';
import type { Database } from './database.ts';
import type { Vault } from './vault.ts';

/** Small state that outlives the process and is not a setting. It is stored encrypted. */
export interface Notes {
  get<Value = Json>(key: string): Promise<Value | undefined>;
  /** Undefined removes the note. */
  set(key: string, value: unknown, lifetimeMs?: number): Promise<void>;
  /** Removes the note and returns it. Of several callers, only one gets it. */
  take<Value = Json>(key: string): Promise<Value | undefined>;
}

export function createNotes(database: Database, vault: Vault): Notes {
  const read = (note: { value: string; expiresAt: Date | null } | null | undefined) =>
    note && (!note.expiresAt || note.expiresAt > new Date()) ? JSON.parse(vault.open(note.value)) : undefined;

  async function take(key: string) {
    const [note] = await database.prisma.$queryRaw<{ value: string; expiresAt: Date | null }[]>`
      DELETE FROM "Note" WHERE key = ${key} RETURNING value, "expiresAt"`;
    return read(note);
  }

  return {
    get: async (key) => read(await database.prisma.note.findUnique({ where: { key } })),
    async set(key, value, lifetimeMs) {
      if (value === undefined) return void (await take(key));
      const note = {
        value: vault.seal(JSON.stringify(value)),
        expiresAt: lifetimeMs ? new Date(Date.now() + lifetimeMs) : null,
      };
      await database.prisma.note.upsert({ where: { key }, create: { key, ...note }, update: note });
    },
    take,
  };
}
