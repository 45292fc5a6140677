// The built product's core on a private cluster of its own, for measuring knowledge from inside the process.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readListedSources } from '../../../dist/src/knowledge/read-here.js';
import { createOutbound } from '../../../dist/src/net/outbound.js';
import { openCore } from '../../../dist/src/open-core.js';
import { readEnvironment } from '../../../dist/src/settings/environment.js';
import { Cleanup } from '../../../dist/src/support/cleanup.js';
import { createLog } from '../../../dist/src/support/log.js';

export async function openRig(variables = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'errand-knowledge-'));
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
    /** Lists a source and reads it, as applying a config file does. */
    async teach(bot, location) {
      await core.settings.change('rig', (document) => {
        const knowledge = [...(document.bots?.[bot]?.knowledge ?? []), location];
        document.bots = { ...document.bots, [bot]: { knowledge } };
      });
      await readListedSources(core);
      await core.knowledge.prepare();
    },
    close: () => cleanup.close(console.error),
  };
}
