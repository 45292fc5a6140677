import { constants } from 'node:os';
import type { Platform } from '../../src/channel/adapter.ts';
import { createOutbound } from '../../src/net/outbound.ts';
import type { Surroundings } from '../../src/open-core.ts';
import { loadEnvFile } from '../../src/settings/env-file.ts';
import { readEnvironment } from '../../src/settings/environment.ts';
import { Cleanup } from '../../src/support/cleanup.ts';
import { UserError } from '../../src/support/errors.ts';
import { createLog } from '../../src/support/log.ts';

export type Process = Surroundings;

/** The platforms that need no setting up. */
const OWN_PLATFORMS = ['mcp', 'terminal'];

/** One Ctrl-C under `npm start` arrives twice: from the terminal, and passed on by npm. */
const SAME_SIGNAL_MS = 200;

/** The first signal asks the process to stop, and a second one ends it. */
function watchSignals(): AbortSignal {
  const stopping = new AbortController();
  let askedAt: number | undefined;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      askedAt ??= performance.now();
      if (performance.now() - askedAt > SAME_SIGNAL_MS) process.exit(128 + constants.signals[signal]);
      stopping.abort();
    });
  }
  return stopping.signal;
}

/** Runs one CLI command: reads the environment, reports a mistake in a sentence, and closes what was opened. */
export async function runProcess(chats: Platform[], work: (process: Process) => Promise<void>): Promise<never> {
  const cleanup = new Cleanup();
  const stopping = watchSignals();
  const report = (error: unknown) => {
    console.error(error instanceof UserError ? error.message : error instanceof Error ? error.stack : error);
    process.exitCode = 1;
  };
  // A reader such as `head` may leave early. Unheard, either error would end the process with its database running.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') report(new UserError(`Cannot write the output: ${error.message}.`));
  });

  try {
    await loadEnvFile(process.env);
    const env = readEnvironment(process.env);
    const log = createLog(env.ERRAND_LOG_LEVEL ?? 'info', process.env);
    process.on('unhandledRejection', (error) => log.error({ error }, 'A promise was rejected and nobody handled it'));
    const outbound = cleanup.add(createOutbound({ allowHosts: env.ERRAND_ALLOW_HOSTS }));
    const platforms = [...chats.map(({ name }) => name), ...OWN_PLATFORMS];
    await work({ env, log, outbound, cleanup, platforms, say: console.error, stopping });
  } catch (error) {
    report(error);
  }
  await cleanup.close(report);
  // A pipe is written to asynchronously, and exiting would drop what is still on its way.
  if (process.stdout.writableLength > 0) await new Promise((resolve) => process.stdout.write('', resolve));
  process.exit();
}
