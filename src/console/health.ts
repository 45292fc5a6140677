import type { Core } from '../core.ts';
import type { Settings } from '../settings/schema.ts';
import { statement } from '../store/database.ts';
import { counted } from '../support/text.ts';
import type { Tone } from './widgets.ts';

export type Health = { name: string; state: string; tone: Tone; detail: string };

const RETRYING = statement<{ platform: string; count: number }>(
  'retrying-by-platform',
  `SELECT address->>'platform' AS platform, count(*)::int FROM "Outbox" WHERE "dueAt" IS NOT NULL AND failures > 0 GROUP BY 1`,
);

/** What is known without asking anyone. `readiness` is the answer of `/readyz`. */
export async function healthOf(core: Core, settings: Settings, readiness: Response): Promise<Health[]> {
  const roles: Health = readiness.ok
    ? { name: 'Processes', state: 'ready', tone: 'good', detail: 'Adapters, workers and HTTP are running' }
    : { name: 'Processes', state: 'not ready', tone: 'bad', detail: await readiness.text() };
  const servers = Object.keys(settings.servers).map((name) => serverHealth(core, settings, name));
  return [roles, ...(await platformHealth(core)), ...(await Promise.all(servers))];
}

async function platformHealth({ database, adapters }: Core): Promise<Health[]> {
  const retrying = await database.run(RETRYING);
  const receiving = [...adapters.values()].filter(({ listen, webhook }) => listen ?? webhook);
  return receiving.map(({ platform: name }) => {
    const stuck = retrying.find(({ platform }) => platform === name)?.count;
    return stuck
      ? { name, state: 'retrying', tone: 'warn', detail: `${counted(stuck, 'message')} could not be sent yet` }
      : { name, state: 'ok', tone: 'good', detail: 'No send is failing' };
  });
}

async function serverHealth({ toolbox }: Core, settings: Settings, name: string): Promise<Health> {
  if (!settings.servers[name]?.enabled) return { name, state: 'off', tone: 'plain', detail: 'Switched off' };
  const { protocol, problem, tools } = await toolbox.catalogueOf(name, settings);
  if (problem) return { name, state: 'failing', tone: 'bad', detail: problem };
  if (!protocol) return { name, state: 'waiting', tone: 'warn', detail: 'Its tools have not been listed yet' };
  const unreviewed = tools.filter(({ state }) => state !== 'pinned').length;
  const detail = `${counted(tools.length, 'tool')} over ${protocol === 'mcp' ? 'MCP' : 'REST'}`;
  return unreviewed > 0
    ? { name, state: 'changed', tone: 'warn', detail: `${detail}, ${unreviewed} new or changed` }
    : { name, state: 'ok', tone: 'good', detail };
}
