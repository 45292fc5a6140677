import { type Button, CARD_LIMITS, type Card, type CardSection } from '../channel/content.ts';
import type { Settings } from '../settings/schema.ts';
import { cut } from '../support/text.ts';
import { splitToolId } from '../tools/ids.ts';
import { fieldsOf, fitFields, reveal, sizeOf } from './arguments.ts';
import type { Approval, Call } from './call.ts';
import type { NamedCall } from './find-calls.ts';
import { describeState } from './state.ts';

const MAX_TITLE = 140;
const MAX_NOTE = 380;
/** One section is kept for Approve all. */
const CALLS_PER_CARD = CARD_LIMITS.sections - 1;
const FRAME = MAX_TITLE + MAX_NOTE;

/** With a little over for each argument, in case some are gathered into one field. */
const roomFor = (call: Call) => sizeOf(fieldsOf(call.arguments)) + 3 * Object.keys(call.arguments).length;
const routeOf = ({ approval: { here, copies } }: Call) => JSON.stringify([here, copies]);

/** Calls share a card when it goes to the same places and has room for all of their arguments. */
export function groupIntoCards(calls: Call[]): Call[][] {
  const cards: { calls: Call[]; route: string; room: number }[] = [];
  for (const call of calls) {
    const [route, size] = [routeOf(call), FRAME + roomFor(call)];
    let card = cards.find((one) => one.route === route && one.calls.length < CALLS_PER_CARD && size <= one.room);
    if (!card) {
      card = { calls: [], route, room: CARD_LIMITS.characters };
      cards.push(card);
    }
    card.calls.push(call);
    card.room -= size;
  }
  return cards.map((card) => card.calls);
}

/** Where the card goes besides the requester's chat. What only the requester can give is asked of them in any case. */
export const copiesOf = (calls: Call[]): Approval['copies'] =>
  calls.flatMap(({ approval, need, requester }) => [
    ...approval.copies,
    ...(need && !approval.here ? [{ direct: requester }] : []),
  ]);

/** A card says only what its calls' rows say. A copy shows them in full; the requester's chat may get just the outcome. */
export function drawCard(settings: Settings, calls: NamedCall[], isCopy: boolean): Card {
  const room = CARD_LIMITS.characters - calls.length * FRAME;
  const allFit = calls.reduce((sum, call) => sum + roomFor(call), 0) <= room;
  const inFull = calls.filter((call) => isCopy || call.approval.here);
  const sections = calls.map((call) =>
    inFull.includes(call)
      ? fullSection(settings, call, allFit ? room : room / calls.length)
      : outcomeSection(settings, call),
  );

  const pending = inFull.filter((call) => call.status === 'pending');
  if (pending.length > 1) {
    sections.push({
      buttons: [
        { label: 'Approve all', style: 'primary', action: `approve-all:${calls[0]?.card}:${editionOf(calls)}` },
      ],
    });
  }
  return { summary: cut(sections.flatMap(({ title }) => title ?? []).join(' '), MAX_TITLE), sections };
}

/** Changes whenever any call on a card is asked about anew, so that Approve all covers only what it showed. */
export const editionOf = (calls: Call[]): number => calls.reduce((sum, { round }) => sum + round, 0);

export function subjectOf(call: Call): string {
  const { server, name } = splitToolId(reveal(call.tool));
  return `${cut(name, MAX_TITLE - server.length - 10)} on ${server}`;
}

function fullSection(settings: Settings, call: NamedCall, room: number): CardSection {
  const { fields, whole } = fitFields(fieldsOf(call.arguments), CARD_LIMITS.fieldsPerSection, room);
  return {
    title: call.status === 'pending' ? `Run ${subjectOf(call)}?` : subjectOf(call),
    fields,
    note: cut(describeState(settings, call), MAX_NOTE),
    buttons: [...choicesFor(call), ...(whole ? [] : [buttonFor(call, 'Show all arguments', 'arguments')])],
  };
}

const outcomeSection = (settings: Settings, call: NamedCall): CardSection => ({
  title: subjectOf(call),
  note: cut(describeState(settings, call, false), MAX_NOTE),
  buttons:
    call.status === 'pending'
      ? [buttonFor(call, 'Withdraw', 'withdraw')]
      : call.status === 'waiting'
        ? choicesFor(call)
        : [],
});

export const buttonFor = (call: Call, label: string, verb: string, style?: Button['style']): Button => ({
  label,
  style,
  action: `${verb}:${call.id}:${call.round}`,
});

function choicesFor(call: Call): Button[] {
  if (call.status === 'unknown')
    return [buttonFor(call, 'Retry', 'retry', 'danger'), buttonFor(call, 'Dismiss', 'dismiss')];
  if (call.status === 'waiting' && call.need) {
    return [buttonFor(call, call.need.label, call.need.verb, 'primary'), buttonFor(call, 'Cancel', 'cancel')];
  }
  if (call.status !== 'pending') return [];
  return [
    buttonFor(call, 'Approve', 'approve', 'primary'),
    buttonFor(call, 'Deny', 'deny', 'danger'),
    buttonFor(call, 'Decline with a reason', 'decline'),
    buttonFor(call, 'More options', 'options'),
  ];
}
