import { type Button, CARD_LIMITS, type Card, type CardSection } from '../channel/content.ts';
import type { Core } from '../core.ts';
import { cut } from '../support/text.ts';
import { utcMinute } from '../support/time.ts';
import { fieldsOf, fitFields, reveal, sizeOf } from './arguments.ts';
import { type Call, splitToolId } from './call.ts';
import { callsOnCard, type NamedCall } from './find-calls.ts';

const MAX_TITLE = 140;
const MAX_NOTE = 320;
const MAX_NAME = 40;
/** One section is kept for Approve all. */
const CALLS_PER_CARD = CARD_LIMITS.sections - 1;
const FRAME = MAX_TITLE + MAX_NOTE;

/** Groups a step's calls into cards. A call shares one only with calls that leave room for all of its arguments. */
export function groupIntoCards(calls: Call[]): Call[][] {
  const cards: Call[][] = [];
  let room = 0;
  for (const call of calls) {
    const size = FRAME + sizeOf(fieldsOf(call.arguments)) + 3 * Object.keys(call.arguments).length;
    const last = cards.at(-1);
    if (last && last.length < CALLS_PER_CARD && size <= room) last.push(call);
    else {
      cards.push([call]);
      room = CARD_LIMITS.characters;
    }
    room -= size;
  }
  return cards;
}

/** A card says only what its calls' rows say. */
export async function drawCard({ database }: Core, card: string): Promise<Card> {
  const calls = await callsOnCard(database, card);
  const sections = calls.map(sectionOf);
  if (calls.filter((call) => call.status === 'pending').length > 1) {
    sections.push({ buttons: [{ label: 'Approve all', style: 'primary', action: `approve-all:${card}` }] });
  }
  return { summary: cut(sections.flatMap(({ title }) => title ?? []).join(' '), MAX_TITLE), sections };
}

function sectionOf(call: NamedCall): CardSection {
  const { server, name } = splitToolId(reveal(call.tool));
  const subject = `${cut(name, MAX_TITLE - server.length - 10)} on ${server}`;
  const { fields, whole } = fitFields(
    fieldsOf(call.arguments),
    CARD_LIMITS.fieldsPerSection,
    CARD_LIMITS.characters - FRAME,
  );
  return {
    title: call.status === 'pending' ? `Run ${subject}?` : subject,
    fields,
    note: cut(describeState(call), MAX_NOTE),
    buttons: [...choicesFor(call), ...(whole ? [] : [buttonFor(call, 'Show all arguments', 'arguments')])],
  };
}

export const buttonFor = (call: Call, label: string, verb: string, style?: Button['style']): Button => ({
  label,
  style,
  action: `${verb}:${call.id}:${call.attempts}`,
});

function choicesFor(call: Call): Button[] {
  switch (call.status) {
    case 'pending':
      return [
        buttonFor(call, 'Approve', 'approve', 'primary'),
        buttonFor(call, 'Deny', 'deny', 'danger'),
        buttonFor(call, 'Decline with a reason', 'decline'),
      ];
    case 'unknown':
      return [buttonFor(call, 'Retry', 'retry', 'danger'), buttonFor(call, 'Dismiss', 'dismiss')];
    default:
      return [];
  }
}

/** Who decided and what really happened, in a sentence or two. */
export function describeState(call: NamedCall): string {
  const requester = cut(call.requesterName, MAX_NAME);
  const decider = cut(call.deciderName ?? call.decidedBy ?? '', MAX_NAME);
  const approved = decider && `Approved by ${decider}. `;
  const why = call.result ?? '';

  switch (call.status) {
    case 'pending': {
      const account = { shared: ' It uses the shared account.', personal: ` It uses ${requester}'s own account.` };
      const who = call.deciders === 'admins' ? `Asked by ${requester}. An admin decides` : `${requester} decides`;
      return `${who}, until ${utcMinute(call.expiresAt ?? 0)}.${account[call.account as keyof typeof account] ?? ''}`;
    }
    case 'approved':
    case 'running':
      return `${approved}Running…`;
    case 'succeeded':
      return `✅ ${approved}It ran.`;
    case 'failed':
      return `❌ ${approved}It failed: ${why}`;
    case 'unknown':
      return `⚠️ ${approved}This call may have run. Check before you retry. ${why}`;
    case 'dismissed':
      return `⚠️ ${approved}This call may have run, and was not retried. ${why}`;
    case 'denied':
      return `🚫 Denied by ${decider}. It did not run.${why && ` Reason: ${why}`}`;
    case 'expired':
      return '⌛ This request expired. It did not run.';
    case 'withdrawn':
    case 'refused':
      return `Withdrawn. It did not run. ${why}`;
  }
}
