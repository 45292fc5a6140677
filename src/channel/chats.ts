import type { Core } from '../core.ts';
import { statement } from '../store/database.ts';
import type { ChatIdentity, KnownConversation } from './host.ts';
import { platformOf } from './message.ts';
import { noticesFor } from './outbox.ts';

/** How far back in the inbox, across all platforms, a conversation counts as recent. */
const RECENT_TURNS = 20_000;

const SAID_BY_A_PERSON = `NOT message ?| '{call,parent,unattended}'`;
const AS_KNOWN = `message->'place' AS place, message->>'id' AS "lastMessageId"`;

const RECENT = statement<KnownConversation>(
  'recent-conversations',
  `SELECT ${AS_KNOWN} FROM "Turn" WHERE id IN (
     SELECT max(id) FROM (SELECT id, "conversationId", message FROM "Turn" ORDER BY id DESC LIMIT ${RECENT_TURNS}) recent
     WHERE starts_with("conversationId", $1 || ':') AND ${SAID_BY_A_PERSON}
     GROUP BY "conversationId" ORDER BY 1 DESC LIMIT $2
   ) ORDER BY id DESC`,
);

export const recentConversations = ({ database }: Core, platform: string, limit: number) =>
  database.run(RECENT, platform, limit);

const DIRECT = statement<KnownConversation>(
  'direct-conversations',
  `SELECT ${AS_KNOWN} FROM "Conversation" conversation, LATERAL (
     SELECT id, message FROM "Turn" WHERE "conversationId" = conversation.id AND ${SAID_BY_A_PERSON} ORDER BY id DESC LIMIT 1
   ) latest WHERE platform = $1 AND NOT message->'place' ? 'space' ORDER BY latest.id DESC`,
);

export const directConversations = ({ database }: Core, platform: string) => database.run(DIRECT, platform);

/** Follows a group to its new id: its settings, its schedules, its history and what is still to be sent there. */
export async function moveChat(core: Core, from: ChatIdentity, to: ChatIdentity): Promise<void> {
  await core.settings.change(platformOf(from.id), (document) => {
    const { spaces, communities, bots, servers } = document;
    const renamed = JSON.stringify({ spaces, communities, bots, servers }).replaceAll(
      JSON.stringify(from.id),
      JSON.stringify(to.id),
    );
    Object.assign(document, JSON.parse(renamed));
  });

  await core.database.prisma.$transaction(async (transaction) => {
    const renamed = JSON.stringify({ conversation: to.id, space: to.id, channel: to.id });
    await transaction.$executeRaw`
      UPDATE "Schedule" SET place = jsonb_set(place || ${renamed}::jsonb, '{replyTo,chat}', to_jsonb(${to.chat}::text))
      WHERE place->>'channel' = ${from.id}`;

    const where = { OR: [{ id: from.id }, { id: { startsWith: `${from.id}:` } }, { id: noticesFor(from.id) }] };
    for (const old of await transaction.conversation.findMany({ where })) {
      const id = old.id.replace(from.id, to.id);
      const place = JSON.stringify({ conversation: id, space: to.id, channel: to.id });
      // The old row goes, which fences off a worker that is in the middle of a turn there.
      await transaction.$executeRaw`SELECT FROM "Conversation" WHERE id = ${old.id} FOR UPDATE`;
      await transaction.conversation.upsert({
        where: { id },
        create: { ...old, id, variables: old.variables ?? {}, leaseOwner: null, wakeAt: new Date() },
        update: { nudges: { increment: 1 }, wakeAt: new Date() },
      });
      await transaction.$executeRaw`
        UPDATE "Turn" SET "conversationId" = ${id}, progress = NULL, message = jsonb_set(
          jsonb_set(message, '{place}', (message->'place' || ${place}::jsonb) #- '{replyTo,message}'),
          '{place,replyTo,chat}', to_jsonb(${to.chat}::text))
        WHERE "conversationId" = ${old.id}`;
      // Message ids do not carry over, so a card that is due again is posted anew.
      await transaction.$executeRaw`
        UPDATE "Outbox" SET "conversationId" = ${id}, posted = NULL, doubts = 0, content = content - 'replaces',
          address = address - 'message' || jsonb_build_object('chat', ${to.chat}::text)
        WHERE "conversationId" = ${old.id} AND address->>'chat' = ${from.chat} AND content->>'kind' <> 'clear'`;
      await transaction.$executeRaw`
        UPDATE "Outbox" SET "conversationId" = ${id},
          address = jsonb_set(address, '{channel}', to_jsonb(${to.id}::text), create_if_missing => false)
        WHERE "conversationId" = ${old.id} AND content->>'kind' <> 'clear'`;
      await transaction.conversation.deleteMany({ where: { id: old.id } });
    }
  });
}
