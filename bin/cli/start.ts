import { once } from 'node:events';
import { claimCode } from '../../src/access/claim.ts';
import type { Platform } from '../../src/channel/adapter.ts';
import { createHost } from '../../src/channel/create-host.ts';
import type { Core } from '../../src/core.ts';
import { createApp } from '../../src/http/app.ts';
import { listen } from '../../src/http/server.ts';
import { mcpAdapter } from '../../src/mcp/adapter.ts';
import { openCore } from '../../src/open-core.ts';
import { keepHeartbeat } from '../../src/operations/heartbeat.ts';
import { openQueues } from '../../src/queue/queue.ts';
import type { ConfigFile } from '../../src/settings/file.ts';
import { allEnded } from '../../src/support/promises.ts';
import { pause } from '../../src/support/time.ts';
import { startWorkers, TURNS } from '../../workers/turn.ts';
import { modelAdvice, platformAdvice } from './advice.ts';
import { applyFile, findConfigFile } from './config.ts';
import type { Process } from './process.ts';
import { ROLES, type Role } from './roles.ts';

/** A slow tool server holds up the start only this long. Its tools arrive when it answers. */
const CATALOGUE_WAIT_MS = 3000;

/** How long a start that is told to stop waits for storage to open, so that it can close it in good order. */
const OPENING_GRACE_MS = 5000;

type Options = { config?: string; role?: Role[]; heartbeat?: string };

export async function start(surroundings: Process, platforms: Platform[], options: Options): Promise<void> {
  const { log, stopping } = surroundings;
  const stopped = once(stopping, 'abort');
  const file = await findConfigFile(options.config);

  const isFirstLook = !platforms.some((platform) => platform.isConfigured(process.env)) && !file && !options.role;
  if (isFirstLook && process.stdin.isTTY && process.stdout.isTTY) {
    return (await import('./chat.ts')).chat(surroundings, { advice: platformAdvice(platforms) });
  }

  // Unless a person is watching, standard error is the log, and holds nothing but JSON.
  const say = process.stderr.isTTY ? surroundings.say : (text: string) => log.warn(text);
  if (stopping.aborted) return;
  const started = startRoles({ ...surroundings, say }, platforms, file, options).catch((error) => {
    if (!stopping.aborted) throw error;
  });
  await Promise.race([started, stopped.then(() => pause(OPENING_GRACE_MS))]);
  await stopped;
  log.info('Stopping: turns under way may finish. A second signal exits at once');
}

async function startRoles(
  surroundings: Process,
  platforms: Platform[],
  file: ConfigFile | undefined,
  options: Options,
) {
  const { env, log, cleanup, outbound, stopping } = surroundings;
  const roles: readonly Role[] = options.role ?? ROLES;
  const configured = platforms.filter((platform) => platform.isConfigured(process.env));
  const stopped = once(stopping, 'abort');
  /** Waits for a step, but not beyond a signal. */
  const unlessStopped = async <Result>(step: Promise<Result>) => {
    await Promise.race([step, stopped]);
    stopping.throwIfAborted();
    return step;
  };

  const http = roles.includes('http') ? await listen(env.HOST, env.PORT) : undefined;
  const services = { log, fetch: outbound.trusted, publicUrl: env.ERRAND_PUBLIC_URL };
  const opening = openCore(surroundings);
  const connecting = unlessStopped(Promise.all(configured.map((platform) => platform.connect(process.env, services))));
  await allEnded([opening, connecting]);
  const [opened, adapters] = [await opening, await connecting];
  const queues = cleanup.add(await openQueues({ database: opened.database.url, redis: env.REDIS_URL }, log));
  const core: Core = {
    ...opened,
    queues,
    adapters: new Map([...adapters, mcpAdapter].map((adapter) => [adapter.platform, adapter])),
    wake: (conversation) => queues.add(TURNS, conversation),
  };
  if (file) await applyFile(core, file, true);
  const advice = roles.includes('workers') ? await modelAdvice(core) : [];

  if (roles.includes('workers')) {
    await unlessStopped(Promise.race([keepCatalogue(core, surroundings), pause(CATALOGUE_WAIT_MS)]));
    cleanup.add(startWorkers(core, queues));
  }
  if (roles.includes('adapters')) {
    for (const adapter of adapters) {
      if (adapter.listen) cleanup.add(await unlessStopped(adapter.listen(createHost(core, adapter.platform))));
    }
  }
  const code = configured.length > 0 ? await claimCode(core) : undefined;
  if (code) advice.push(`To become the first admin, send this in any chat with the bot:\n  /errand claim ${code}`);
  if (configured.length === 0) advice.push(`${platformAdvice(platforms)}\nTo try it in a terminal: errand chat`);

  const serving = configured.length > 0 ? ` for ${configured.map(({ name }) => name).join(', ')}` : '';
  const app = http && (await createApp(core));
  stopping.throwIfAborted();
  for (const role of roles) await core.session.announce(role);
  if (options.heartbeat) cleanup.add(await keepHeartbeat(core, options.heartbeat));
  console.log(
    [`Errand is running ${roles.join(', ')}${serving}${http ? ` at ${http.url}` : ''}.`, ...advice].join('\n\n'),
  );
  if (app) cleanup.add(http).serve(app);
}

/** Lists the servers' tools now, and again whenever the settings change. */
function keepCatalogue({ settings, toolbox, session, log }: Core, { say }: Process): Promise<void> {
  const refresh = async () => toolbox.refresh(await settings.current());
  session.on('settings', () => void refresh().catch((error) => log.warn({ error }, 'Could not refresh the tools')));
  return refresh().then((problems) => problems.forEach((problem) => void say(problem)));
}
