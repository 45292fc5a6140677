// The built product's core on a private cluster of its own, for measuring knowledge from inside the process.
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readListedSources } from '../../dist/src/knowledge/read-here.js';
import { listSources } from '../../dist/src/knowledge/sources.js';
import { createOutbound } from '../../dist/src/net/outbound.js';
import { openCore } from '../../dist/src/open-core.js';
import { readEnvironment } from '../../dist/src/settings/environment.js';
import { Cleanup } from '../../dist/src/support/cleanup.js';
import { createLog } from '../../dist/src/support/log.js';

export async function openRig(variables = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'errand-knowledge-'));
  chmodSync(folder, 0o755);
  const cleanup = new Cleanup();
  cleanup.add({ close: () => rmSync(folder, { recursive: true }) });
  const core = await openCore({
    env: readEnvironment({ ERRAND_DATA_DIR: join(folder, 'data'), ...variables }),
    log: createLog('warn'),
    outbound: cleanup.add(createOutbound({ allowHosts: ['127.0.0.1'] })),
    cleanup,
    say() {},
  });
  return {
    core,
    folder,
    /** Lists a source and reads it, as applying a config file does. Returns how many passages the bot then has. */
    async teach(bot, location) {
      await core.settings.change('rig', (document) => {
        document.bots = {
          ...document.bots,
          [bot]: { knowledge: [...(document.bots?.[bot]?.knowledge ?? []), location] },
        };
      });
      await readListedSources(core);
      return (await listSources(core, bot)).reduce((sum, { passages }) => sum + passages, 0);
    },
    close: () => cleanup.close(console.error),
  };
}
