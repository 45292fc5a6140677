import { rm, writeFile } from 'node:fs/promises';
import type { Core } from '../core.ts';
import { messageOf, UserError } from '../support/errors.ts';

const BEAT_MS = 2000;

/** A health check that needs no port: the file stays fresh while this process runs and the database answers it. */
export async function keepHeartbeat({ session, log }: Core, file: string): Promise<{ close(): Promise<void> }> {
  await writeFile(file, '').catch((error) => {
    throw new UserError(`Cannot write the heartbeat (${messageOf(error)}). Name a file in a folder of yours.`);
  });
  const timer = setInterval(() => {
    if (!session.presence().isAlive()) return;
    writeFile(file, '').catch((error) => log.warn({ error }, 'Could not write the heartbeat'));
  }, BEAT_MS);
  return {
    close() {
      clearInterval(timer);
      return rm(file, { force: true });
    },
  };
}
