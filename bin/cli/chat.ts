import { randomUUID } from 'node:crypto';
import { userInfo } from 'node:os';
import { createTerminal } from '../../adapters/terminal/terminal.ts';
import { botNamed, MAIN_BOT } from '../../src/agent/bots.ts';
import { createHost } from '../../src/channel/create-host.ts';
import { quote } from '../../src/commands/parse.ts';
import { createAttendant } from '../../src/conversation/attendant.ts';
import type { Core } from '../../src/core.ts';
import { openCore } from '../../src/open-core.ts';
import { sweep } from '../../workers/sweep.ts';
import { modelAdvice } from './advice.ts';
import { applyFile, findConfigFile } from './config.ts';
import { DEMO_ADVICE, DEMO_BOT, withDemo } from './demo.ts';
import type { Process } from './process.ts';

type Options = { bot?: string; config?: string; advice?: string };

export async function chat(surroundings: Process, { bot: named, config, advice }: Options): Promise<void> {
  const file = await findConfigFile(config);
  const opened = await openQuietly(surroundings);
  if (file) await applyFile(opened, file, false);

  const { bots } = opened.settings.known();
  const bot = named ?? (Object.keys(bots).length > 0 ? MAIN_BOT : DEMO_BOT);
  const isDemo = bot === DEMO_BOT && !bots[DEMO_BOT];
  const core = isDemo ? await withDemo(opened, surroundings) : opened;
  botNamed(core.settings.known(), bot);
  const problems = isDemo ? [] : await core.toolbox.refresh(core.settings.known());

  const opening = [
    isDemo ? DEMO_ADVICE : `You are talking to ${bot}.`,
    ...problems,
    ...(await modelAdvice(core)),
    advice,
  ];
  console.log(
    [...opening, '/errand help lists the commands. Ctrl-C stops a turn, and Ctrl-D leaves.\n']
      .filter(Boolean)
      .join('\n\n'),
  );
  const { terminal, host } = await attach(core, bot, surroundings);
  await terminal.converse(host);
}

/** Runs one of the chat's commands from the shell, and any card or form that it leads to. */
export async function runOnce(surroundings: Process, words: string[]): Promise<void> {
  const core = await openQuietly(surroundings);
  const { terminal, host, conversation } = await attach(core, undefined, surroundings);
  const line = words.map((word) => (word.startsWith('{') ? word : quote(word))).join(' ');
  const wentWell = await terminal.runCommand(host, line);
  // Nobody can come back to this conversation, so what it leaves open is withdrawn.
  await terminal.stop(host);
  const unsuccessful = await core.database.prisma.agentToolExecution.count({
    where: { turn: { conversationId: conversation }, status: { not: 'succeeded' } },
  });
  if (!wentWell || unsuccessful > 0) process.exitCode = 1;
}

/** What went wrong is said in the conversation, so warnings would only repeat it. */
function openQuietly(surroundings: Process): Promise<Core> {
  surroundings.log.level = surroundings.env.ERRAND_LOG_LEVEL ?? 'error';
  return openCore(surroundings);
}

/** Only this process can reach its terminal, so it works on that one conversation itself, with no queue between. */
async function attach(opened: Core, bot: string | undefined, { cleanup, stopping }: Process) {
  const conversation = bot ? await freeConversation(opened, bot) : `terminal:shell:${randomUUID()}`;
  const { username } = userInfo();
  const terminal = cleanup.add(createTerminal({ conversation, username, stopping, settled: () => attendant.idle() }));
  const core: Core = {
    ...opened,
    adapters: new Map([[terminal.adapter.platform, terminal.adapter]]),
    operator: terminal.person.id,
    chosenBot: bot,
    wake: (woken) => void (woken === conversation && attendant.attend(woken)),
  };
  const attendant = createAttendant(core);
  const closing = new AbortController();
  const swept = sweep(core, attendant, { within: [conversation], concurrency: 1, signal: closing.signal });
  cleanup.add({
    async close() {
      closing.abort();
      await Promise.all([swept, attendant.drain()]);
    },
  });
  if (bot) await reopenCards(core, conversation);
  return { terminal, conversation, host: createHost(core, terminal.adapter.platform) };
}

/** The same conversation every time, so that it goes on where it was, unless another terminal has it open. */
async function freeConversation({ session }: Core, name: string): Promise<string> {
  for (let number = 1; ; number++) {
    const conversation = `terminal:${userInfo().username}:${name}:${number}`;
    if (await session.tryLock(conversation)) return conversation;
  }
}

/** A terminal forgets what it showed, so the cards that still wait are shown again. */
async function reopenCards({ database, wake }: Core, conversation: string): Promise<void> {
  await database.prisma.$executeRaw`
    WITH waiting AS (
      UPDATE "Outbox" SET "dueAt" = now() WHERE "conversationId" = ${conversation}
        AND card IN (SELECT card FROM "AgentToolExecution" WHERE card = "Outbox".card AND "expiresAt" IS NOT NULL)
    ) UPDATE "Conversation" SET "wakeAt" = now() WHERE id = ${conversation}`;
  wake(conversation);
}
