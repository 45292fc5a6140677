import { vi } from 'vitest';

/** A host that only takes notes, for testing an adapter by itself. */
export function createRecordingHost() {
  const notes = new Map();
  const replying = () => vi.fn(async () => ({}));
  return {
    receive: vi.fn(async () => {}),
    stop: vi.fn(async () => {}),
    moveChat: vi.fn(async () => {}),
    click: replying(),
    submit: replying(),
    command: replying(),
    exclusively: vi.fn((_name, signal, work) => work(signal)),
    notes: { get: async (key) => notes.get(key), set: async (key, value) => void notes.set(key, value) },
  };
}
