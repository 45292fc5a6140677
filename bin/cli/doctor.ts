import { once } from 'node:events';
import { createModels, type Models } from '../../src/agent/models.ts';
import type { Platform } from '../../src/channel/adapter.ts';
import type { Core } from '../../src/core.ts';
import { openCore } from '../../src/open-core.ts';
import { checkModel, checkPublicUrl, checkQueue, checkServer } from '../../src/operations/checks.ts';
import { absentRoles } from '../../src/operations/processes.ts';
import { type BotSettings, DEFAULT_BOT, settingsSchema } from '../../src/settings/schema.ts';
import { messageOf, UserError } from '../../src/support/errors.ts';
import { counted } from '../../src/support/text.ts';
import { MODEL_ADVICE, platformAdvice } from './advice.ts';
import { findConfigFile } from './config.ts';
import type { Process } from './process.ts';
import { ROLES } from './roles.ts';

type Finding = { subject: string; verdict: 'ok' | 'note' | 'FAIL'; text: string };

const attempt = (subject: string, check: Promise<string | string[]>): Promise<Finding> =>
  check.then(
    (found) => ({ subject, verdict: 'ok', text: [found].flat().join('\n') }),
    (error) => ({ subject, verdict: 'FAIL', text: messageOf(error) }),
  );

const note = async (subject: string, text: string): Promise<Finding> => ({ subject, verdict: 'note', text });

/** Tries everything that Errand depends on, side by side, and changes no setting. */
export async function doctor(surroundings: Process, platforms: Platform[], options: { config?: string }) {
  surroundings.log.level = surroundings.env.ERRAND_LOG_LEVEL ?? 'silent';
  const interrupted = once(surroundings.stopping, 'abort').then(() => {
    throw new UserError('The checks were interrupted.');
  });

  let failures = 0;
  for (const finding of await startChecks(surroundings, platforms, options.config)) {
    const { subject, verdict, text } = await Promise.race([finding, interrupted]);
    console.log(`${verdict.padEnd(6)}${subject}: ${text}`.replaceAll('\n', '\n      '));
    if (verdict === 'FAIL') failures++;
  }
  console.log(failures > 0 ? `\n${counted(failures, 'check')} failed.` : '\nNo check failed.');
  if (failures > 0) process.exitCode = 1;
}

async function startChecks(surroundings: Process, platforms: Platform[], config?: string): Promise<Promise<Finding>[]> {
  const { env, log, outbound } = surroundings;
  const opening = openCore(surroundings);
  const reading = findConfigFile(config);
  const [core, file] = await Promise.all([opening.catch(() => undefined), reading.catch(() => undefined)]);
  // What the file adds is checked before any start has applied it.
  const [written, stored] = [settingsSchema.safeParse(file?.document).data, core?.settings.known()];
  const bots = Object.entries({ ...written?.bots, ...stored?.bots }).filter(([, { enabled }]) => enabled);
  const servers = Object.entries({ ...written?.servers, ...stored?.servers }).filter(([, { enabled }]) => enabled);

  const models = createModels(env, outbound);
  const services = { log, fetch: outbound.trusted, publicUrl: env.ERRAND_PUBLIC_URL };
  const configured = platforms.filter((platform) => platform.isConfigured(process.env));
  const whose = env.DATABASE_URL ? 'The database in DATABASE_URL' : 'The private cluster';

  return [
    attempt(
      'Config file',
      reading.then((read) => (read ? `${read.path} is well formed.` : 'There is none.')),
    ),
    attempt(
      'Database',
      opening.then(() => `${whose} is migrated, and the secret key fits.`),
    ),
    ...(configured.length > 0 ? [] : [note('Platforms', platformAdvice(platforms))]),
    ...configured.flatMap(({ name, check }) =>
      check ? attempt(`Platform ${name}`, check(process.env, services)) : [],
    ),
    ...(bots.length > 0 ? bots : [['main', DEFAULT_BOT] as const]).flatMap(([name, bot]) =>
      modelChecks(models, name, bot),
    ),
    ...(core
      ? [
          attempt('Queue', checkQueue(core)),
          ...servers.map(([name, server]) => attempt(`Tool server ${name}`, checkServer(core, server))),
          attempt('Public URL', checkPublicUrl(core)),
          processesOf(core),
        ]
      : [note('Not checked', 'The queue, the tool servers and the public URL need the database.')]),
  ];
}

function modelChecks(models: Models, botName: string, bot: BotSettings): Promise<Finding>[] {
  try {
    return models.namesFor(bot).map((name) => attempt(`Model ${name} of ${botName}`, checkModel(models, name, bot)));
  } catch {
    return [attempt(`Model of ${botName}`, Promise.reject(`There is none. ${MODEL_ADVICE}`))];
  }
}

async function processesOf({ database }: Core): Promise<Finding> {
  const absent = await absentRoles(database, ROLES);
  if (absent.length === 0) return { subject: 'Processes', verdict: 'ok', text: 'Every role is running.' };
  return note('Processes', `Not running: ${absent.join(', ')}. Use \`errand start\`.`);
}
