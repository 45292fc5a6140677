// What `errand doctor` tries. Each check says what it found, or throws what is wrong together with the fix.

import { diagnose } from '../agent/model-failure.ts';
import type { Models } from '../agent/models.ts';
import type { Core } from '../core.ts';
import { explainFailure } from '../net/failure.ts';
import { openQueues } from '../queue/queue.ts';
import type { BotSettings, ServerSettings } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import { counted } from '../support/text.ts';
import { pause } from '../support/time.ts';
import { prepareEcho } from './echo.ts';

const PATIENCE_MS = { queue: 10_000, web: 10_000, model: 60_000 };
/** The least that every provider accepts. */
const MAX_OUTPUT_TOKENS = 16;

/** Sends a job through a queue of its own. */
export async function checkQueue({ env, database, log }: Core): Promise<string> {
  const [backend, setting] = env.REDIS_URL ? ['Redis', 'REDIS_URL'] : ['PostgreSQL', 'DATABASE_URL'];
  const queues = await openQueues({ database: database.url, redis: env.REDIS_URL }, log);
  const arrived = new AbortController();
  const worker = queues.work('doctor', () => arrived.abort());
  queues.add('doctor', 'probe');
  const timedOut = await pause(PATIENCE_MS.queue, arrived.signal);
  await Promise.all([worker.close(), queues.close()]);
  if (timedOut) {
    throw new UserError(
      `A job did not come back from ${backend}. Check that it has room, and that ${setting} may write.`,
    );
  }
  return `A job went through ${backend}.`;
}

export async function checkModel(models: Models, name: string, bot: BotSettings): Promise<string> {
  const model = await models.load(name, bot);
  try {
    const { stream } = await model.api.doStream({
      prompt: [{ role: 'user', content: [{ type: 'text', text: 'Say OK.' }] }],
      maxOutputTokens: MAX_OUTPUT_TOKENS,
      providerOptions: model.options,
      abortSignal: AbortSignal.timeout(PATIENCE_MS.model),
    });
    let finish = 'error';
    for await (const part of stream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'finish') finish = part.finishReason.unified;
    }
    if (finish === 'error')
      throw new UserError("What came back is not a model's answer. Check the provider's address.");
    return 'It answered.';
  } catch (error) {
    const { sentence, status } = diagnose(error, model);
    throw new UserError(status ? sentence : explainFailure(error));
  }
}

export async function checkServer({ toolbox }: Core, server: ServerSettings): Promise<string> {
  if (server.auth.type !== 'none' && server.auth.account === 'personal') {
    return 'Not tried, since each person uses their own account.';
  }
  const { protocol, tools } = await toolbox.test(server);
  return `It lists ${counted(tools.length, 'tool')} over ${protocol}.`;
}

export async function checkPublicUrl(core: Core): Promise<string> {
  const { url, isPublic } = core.web;
  if (!isPublic) return 'ERRAND_PUBLIC_URL is not set, so web links and MCP URLs work only on this machine.';
  const { path, answer } = await prepareEcho(core);
  const fix = 'Start Errand, and point ERRAND_PUBLIC_URL and any proxy at the port of its HTTP role.';
  const reply = await core.outbound
    .trusted(url + path, { signal: AbortSignal.timeout(PATIENCE_MS.web) })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch((error) => {
      throw new UserError(`${explainFailure(error)} ${fix}`);
    });
  if (reply.text !== answer) {
    throw new UserError(`${url} answers with status ${reply.status}, but not as this deployment. ${fix}`);
  }
  return `${url} reaches this deployment.`;
}
