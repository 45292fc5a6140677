import { html } from 'hono/html';
import { reveal } from '../approvals/arguments.ts';
import type { Approval, Vote } from '../approvals/call.ts';
import type { TurnContext } from '../conversation/turn.ts';
import { formatCount } from '../support/text.ts';
import { transcriptLink } from './conversations.ts';
import type { View, Visit } from './visit.ts';
import { empty, json, person, statusBadge, table, time } from './widgets.ts';

const MAX_SHOWN = 200;

/** Only a call that waits for a person has an expiry. */
const OPEN = { expiresAt: { not: null } };

export async function requests({ core }: Visit): Promise<View> {
  const { agentToolExecution } = core.database.prisma;
  const count = await agentToolExecution.count({ where: OPEN });
  const calls = await agentToolExecution.findMany({
    where: OPEN,
    include: { turn: { select: { conversationId: true, context: true } } },
    orderBy: { expiresAt: 'asc' },
    take: MAX_SHOWN,
  });
  const list = table(calls, {
    Asked: ({ createdAt, turn, bot, channel }) =>
      html`<a href="${transcriptLink(turn?.conversationId ?? '')}">${time(createdAt)}</a><small>${bot} in ${channel}</small>`,
    By: ({ requester, turn }) => person(requester, (turn?.context as TurnContext | null)?.senderName),
    Call: (call) => html`<b>${reveal(call.tool)}</b>${json(call.arguments)}`,
    State: ({ status, approval, votes }) =>
      html`${statusBadge(status)}<small>${status === 'pending' && progressOf(approval as Approval, votes as Vote[])}</small>`,
    Expires: ({ expiresAt }) => expiresAt && time(expiresAt),
  });
  return {
    title: 'Open requests',
    body: html`
      <div class="panel">${calls.length > 0 ? list : empty('Nothing waits for anyone.')}</div>
      <p class="quiet">${count > MAX_SHOWN && `These are the ${MAX_SHOWN} of ${formatCount(count)} that expire first. `}A request is decided on its card in chat.</p>`,
  };
}

const progressOf = ({ approvers, quorum }: Approval, votes: Vote[]) =>
  `${votes.length} of ${quorum} from ${approvers.join(', ')}`;
