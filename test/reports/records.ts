// Writes past turns and calls straight into the tables, since a test cannot wait for days to pass.
import { randomUUID } from 'node:crypto';

export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);

export async function storeTurn(
  prisma,
  { conversation = 'slack:C1:1', place, text = 'Hello', parent, calls = [], ...turn },
) {
  const { requester = 'slack:U1', bot = 'main', createdAt = new Date() } = turn;
  const [platform] = conversation.split(':');
  const whole = { conversation, channel: 'slack:C1', space: 'slack:T1', replyTo: { platform, chat: 'C1' }, ...place };
  const message = { sender: { id: requester }, place: whole, text, addressedTo: 'bot', parent };
  const shared = { requester, bot, createdAt };
  const call = { ...shared, channel: whole.channel, step: 0, tool: 'orders/get_order', arguments: {}, approval: {} };
  await prisma.conversation.createMany({ data: { id: conversation, platform }, skipDuplicates: true });
  const data = calls.map((own, position) => ({ ...call, id: randomUUID(), position, status: 'succeeded', ...own }));
  const { id } = await prisma.turn.create({
    data: {
      conversationId: conversation,
      messageId: randomUUID(),
      status: 'done',
      message,
      ...shared,
      ...turn,
      calls: { createMany: { data } },
    },
  });
  return Number(id);
}
