import { html } from 'hono/html';
import { conversationFilter, describePlace, isPrivate, listConversations } from '../reports/conversations.ts';
import { formatCount } from '../support/text.ts';
import { linkTo, parseQuery, turnNumber, type View, type Visit } from './visit.ts';
import { badge, empty, filters, more, person, table, time } from './widgets.ts';

const PER_PAGE = 50;

export const transcriptLink = (id: string, before?: number) => linkTo('conversations/read', { id, before });

export async function conversations(visit: Visit): Promise<View> {
  const { before, ...filter } = parseQuery(conversationFilter.extend({ before: turnNumber.optional() }), visit);
  const found = await listConversations(visit.core.database, filter, PER_PAGE + 1, before);
  const shown = found.slice(0, PER_PAGE);
  const list = table(shown, {
    Channel: (one) =>
      html`<a href="${transcriptLink(one.id)}">${describePlace(one.place)}</a> ${isPrivate(one) && badge('private')} ${one.isOpen && badge('open', 'warn')}`,
    'Last from': (one) => person(one.person, one.personName),
    Bots: (one) => one.bots.join(', '),
    Messages: (one) => formatCount(one.turns),
    'Tool calls': (one) => formatCount(one.calls),
    'Last active': (one) => time(one.lastAt),
  });
  return {
    title: 'Conversations',
    body: html`
      ${filters(visit, {
        channel: { label: 'Channel or platform', example: 'slack:C0123, mcp' },
        person: { label: 'Person', example: 'slack:U0123' },
      })}
      <div class="panel">${shown.length > 0 ? list : empty('No conversation matches.')}</div>
      ${found.length > PER_PAGE && more(linkTo('conversations', { ...filter, before: shown.at(-1)?.lastTurn }), 'Older conversations')}
      <p class="quiet">Opening a private conversation is recorded in the audit.</p>`,
  };
}
