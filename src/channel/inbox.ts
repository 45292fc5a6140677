import { circleOf } from '../access/standing.ts';
import { NUDGE, SOON } from '../conversation/nudge.ts';
import { stopTurns } from '../conversation/stop.ts';
import type { Request } from '../conversation/turn.ts';
import type { Core } from '../core.ts';
import { cleanJson } from '../store/clean.ts';
import { statement } from '../store/database.ts';
import type { Message } from './message.ts';

const STOP_WORDS = ['stop', 'cancel'];

const STORE_ADDRESSED = statement(
  'store-addressed',
  `WITH turn AS (
     INSERT INTO "Turn" ("conversationId", "messageId", requester, message, status) VALUES ($1, $2, $3, $4, 'open')
     ON CONFLICT ("messageId") DO NOTHING RETURNING id
   )
   INSERT INTO "Conversation" (id, platform, partner, "wakeAt") SELECT $1, $5, $3, ${SOON} FROM turn
   ON CONFLICT (id) DO UPDATE SET partner = $3, ${NUDGE}
   RETURNING id`,
);

// The bot's partner may go on without mentioning it. Once anyone else speaks or is spoken to, it keeps quiet.
const STORE_UNADDRESSED = statement<{ followsUp: boolean }>(
  'store-unaddressed',
  `WITH turn AS (
     INSERT INTO "Turn" ("conversationId", "messageId", requester, message, status)
     SELECT id, $2, $3, $4, CASE WHEN $5 AND partner = $3 AND NOT muted THEN 'open' ELSE 'overheard' END::"TurnStatus"
     FROM "Conversation" WHERE id = $1 FOR NO KEY UPDATE
     ON CONFLICT ("messageId") DO NOTHING RETURNING status = 'open' AS "followsUp"
   ), followed AS (
     UPDATE "Conversation" SET ${NUDGE} FROM turn WHERE id = $1 AND "followsUp"
   ), interrupted AS (
     UPDATE "Conversation" SET partner = NULL FROM turn WHERE id = $1 AND NOT "followsUp"
   )
   SELECT "followsUp" FROM turn`,
);

/** The one word that a message consists of, however it is capitalised or closed. */
const loneWordIn = (text: string): string => /^([a-z]+)[.!]*$/.exec(text.trim().toLowerCase())?.[1] ?? '';

/** Slack has no slash commands in threads, and none that carry a file, so a few commands can be said instead. */
function commandIn({ text, place, attachments }: Message): string | undefined {
  if (attachments?.length && /^knowledge add\b/i.test(text.trim())) return text;
  if (!place.space) return undefined;
  const word = loneWordIn(text);
  return word === 'unmute' ? 'mute off' : word === 'mute' || word === 'new' ? word : undefined;
}

const rowOf = (message: Request) => [message.place.conversation, message.id, message.sender.id, cleanJson(message)];

/** Stores a message from a platform. When this resolves it will be answered, if it is for the bot. */
export async function receive(core: Core, message: Message): Promise<void> {
  const { sender, place, addressedTo } = message;
  const isStop = addressedTo !== 'others' && STOP_WORDS.includes(loneWordIn(message.text));
  if (isStop && (await stopTurns(core, { person: sender, place }, message))) return;
  if (addressedTo === 'bot') {
    await startTurn(core, { ...message, command: commandIn(message) });
  } else if (!place.space || circleOf(core, core.settings.known(), place.space)) {
    const [stored] = await core.database.run(STORE_UNADDRESSED, ...rowOf(message), addressedTo === 'unclear');
    if (stored?.followsUp) core.wake(place.conversation);
  }
}

export async function startTurn(core: Core, request: Request): Promise<void> {
  const { conversation, replyTo } = request.place;
  const stored = await core.database.run(STORE_ADDRESSED, ...rowOf(request), replyTo.platform);
  if (stored.length > 0) core.wake(conversation);
}
