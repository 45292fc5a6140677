import type { Core } from '../core.ts';
import type { Knowledge } from './knowledge.ts';

export type KnowledgeParts = Pick<Core, 'database' | 'session' | 'env' | 'outbound' | 'log'>;

export function openKnowledge(_parts: KnowledgeParts): Knowledge & { close(): Promise<void> } {
  return { has: async () => false, search: async () => [], close: async () => {} };
}
