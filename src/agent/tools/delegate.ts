import { z } from 'zod';
import { fenced } from '../../conversation/lease.ts';
import { saveTurn } from '../../conversation/save-turn.ts';
import { type Request, type Turn, wordsOf } from '../../conversation/turn.ts';
import { cleanJson } from '../../store/clean.ts';
import { botNamed, isAvailable, MAIN_BOT } from '../bots.ts';
import { builtIn } from '../built-in.ts';
import { ancestorsOf, childOf, handOffId } from '../memory.ts';
import type { Run } from '../run.ts';
import { TAKEN_BACK } from './requests.ts';

/** How many hand-offs may stand between a person and the bot that is working. */
const MAX_DEPTH = 3;

// The no-op update returns the row of a hand-off that was stored before a crash.
const STORE_CHILD = fenced<{ turn: Turn }>(
  'store-hand-off',
  `child AS (
     INSERT INTO "Turn" ("conversationId", "messageId", requester, message, privacy, status)
     SELECT conversation, $3, $4, $5, $6, 'open' FROM lease
     ON CONFLICT ("messageId") DO UPDATE SET requester = excluded.requester RETURNING *
   )`,
  '(SELECT to_json(child) FROM child) AS turn',
);

/** The bots that this one may ask now. None that is already working on the question, so there can be no loop. */
function delegatesOf(run: Run): string[] {
  const { settings, bot, standing, turn } = run;
  if (bot.delegates.length === 0) return [];
  const working = [turn, ...ancestorsOf(run)].map((one) => one.bot);
  if (working.length > MAX_DEPTH) return [];
  const exists = (name: string) => name === MAIN_BOT || name in settings.bots;
  return bot.delegates.filter(
    (name) => exists(name) && !working.includes(name) && isAvailable(botNamed(settings, name), standing),
  );
}

/** The delegate's turn has the same requester and the same place, so its own policy judges them and not the asking bot. */
async function handOff({ lease, turn }: Run, callId: string, bot: string, text: string): Promise<Turn> {
  const { sender, place, unattended } = turn.message;
  const request: Request = {
    id: handOffId(callId),
    sender,
    place,
    unattended,
    text,
    bot,
    parent: turn.id,
    addressedTo: 'bot',
  };
  const stored = await lease.write(STORE_CHILD, request.id, sender.id, cleanJson(request), turn.privacy);
  const child = { ...stored.turn, calls: [] };
  lease.turns.push(child);
  return child;
}

export const askBot = builtIn({
  name: 'ask_bot',
  description: (run) =>
    [
      'Hands a question to another bot, which sees this conversation and has its own tools, and gives you its answer. The bots:',
      ...delegatesOf(run).map((name) => `${name}: ${botNamed(run.settings, name).description ?? ''}`),
    ].join('\n'),
  status: 'Handing over to {{bot}}',
  input: z.object({ bot: z.string(), question: z.string() }),
  isOn: ({ bot }) => bot.delegates.length > 0,
  isUseful: (run) => delegatesOf(run).length > 0,
  async call({ bot, question }, run, { id }) {
    const begun = childOf(run, { id });
    if (!begun && !delegatesOf(run).includes(bot)) {
      return {
        status: 'failed',
        text: `You cannot hand this to ${bot} here. You can ask: ${delegatesOf(run).join(', ') || 'nobody'}.`,
      };
    }
    const child = begun ?? (await handOff(run, id, bot, question));
    run.handedOver.add(id);
    if (child.status === 'open') await run.runChild(child, run.stop);
    // Stored before the answer is, so that a crash between the two cannot make it public.
    if (child.privacy && !run.turn.privacy)
      await saveTurn(run.lease, Object.assign(run.turn, { privacy: child.privacy }));
    if (child.status === 'open') return { status: 'waiting', need: null };
    // A delegate whose request was taken back ends without a word of that.
    const takenBack = child.calls.filter(({ result }) => result === TAKEN_BACK);
    const notes = takenBack.map(({ tool }) => `${tool} did not run. ${TAKEN_BACK}`);
    return { status: child.problem ? 'failed' : 'succeeded', text: [wordsOf(child.steps), ...notes].join('\n').trim() };
  },
});
