import { type Call, isSettled, needsPerson } from '../approvals/call.ts';
import { groupIntoCards } from '../approvals/card.ts';
import { shareCard } from '../approvals/share.ts';
import type { Answer, Task } from '../channel/content.ts';
import { countFirstAttempt } from '../channel/deliver.ts';
import { type Destination, newEntry, type OutboxEntry, type Outgoing } from '../channel/outbox.ts';
import { saveTurn } from '../conversation/save-turn.ts';
import { type Turn, textOf } from '../conversation/turn.ts';
import { adapterFor } from '../core.ts';
import { cut, fillIn } from '../support/text.ts';
import { randomToken } from '../support/token.ts';
import { splitToolId } from '../tools/ids.ts';
import type { Stretch } from './run.ts';

/** Beyond either of these, an answer is easier to read as a file. */
const LONGEST_ANSWER = { characters: 40_000, messages: 8 };
const OPENING_CHARACTERS = 1200;
const NO_DIRECT_MESSAGES = 'I could not send you a direct message. Open a chat with me, and ask again there.';
const SENT_PRIVATELY = 'This draws on your own account, so I am answering in our direct messages.';

/** The calls that ran since the turn last spoke. Those on its last cards ran after it did. */
const untoldCalls = ({ calls, told }: Turn): Call[] =>
  calls.filter((call) => call.attempts > 0 && (call.step >= told || (call.step === told - 1 && call.card)));

function answerSoFar(stretch: Stretch): Answer {
  const { turn, draft } = stretch;
  const paragraphs = [...turn.steps.slice(turn.told).map(textOf), draft].filter((text) => text.trim());
  return { markdown: paragraphs.join('\n\n'), tasks: untoldCalls(turn).map((call) => taskOf(stretch, call)) };
}

/** What everyone in the place may see of the answer so far. */
export const progressOf = (stretch: Stretch): Answer =>
  stretch.turn.privacy ? { markdown: '', tasks: [] } : answerSoFar(stretch);

function taskOf({ core, tools, notices }: Stretch, call: Call): Task {
  const builtIn = () => core.features.flatMap(({ builtIns = [] }) => builtIns).find(({ id }) => id === call.tool);
  const status = tools.tools.find(({ id }) => id === call.tool)?.settings.status ?? builtIn()?.status;
  const task = {
    id: call.id,
    title: cut(status ? fillIn(status, call.arguments) : `Using ${splitToolId(call.tool).name}`, 200),
  };
  if (call.status === 'running') return { ...task, state: 'running', detail: notices.get(call.id) };
  return { ...task, state: call.status === 'succeeded' ? 'done' : isSettled(call) ? 'failed' : 'waiting' };
}

/** Ends the turn with what it has not said yet, and `closing` after that. Unless `aloud`, only its history gets that. */
export async function finish(stretch: Stretch, closing = '', { aloud = true } = {}): Promise<void> {
  const { turn } = stretch;
  const lastWords = [stretch.draft, aloud ? closing : ''].filter((text) => text.trim()).join('\n\n');
  if (lastWords) turn.steps.push([{ type: 'text', text: lastWords }]);
  stretch.draft = '';
  const entries = await speak(stretch, true);
  if (!aloud) turn.steps.push([{ type: 'text', text: closing }]);
  turn.status = turn.bot || turn.message.parent ? 'done' : 'skipped';
  await save(stretch, entries);
  const { id, bot, calls, createdAt, problem } = turn;
  stretch.core.log.info(
    { turn: id, bot, calls: calls.length, ms: Date.now() - Date.parse(createdAt), early: problem !== null },
    'A turn ended',
  );
}

/** Says what there is to say and puts up the cards. The turn stays open, and holds nothing while it waits. */
export async function waitForPeople(stretch: Stretch): Promise<void> {
  const said = await speak(stretch, false);
  stretch.turn.waits += 1;
  await putUpCards(stretch, stretch.turn.calls, said);
}

/** Gives each of these calls that needs a person a card, unless it has one. */
export async function putUpCards(stretch: Stretch, calls: Call[], before: OutboxEntry[] = []): Promise<void> {
  const uncarded = calls.filter((call) => needsPerson(call) && !call.card);
  const cards = groupIntoCards(uncarded).map((together) => {
    const card = randomToken();
    for (const call of together) call.card = card;
    return newEntry(stretch.turn.message.place.replyTo, { kind: 'calls' }, card);
  });
  await save(stretch, [...before, ...cards], uncarded);
}

async function save({ core, lease, turn }: Stretch, outbox: OutboxEntry[], calls?: Call[]) {
  if (!lease.cardsChanged) countFirstAttempt(core, lease, outbox);
  await saveTurn(lease, turn, { outbox, calls });
}

/** Hands the progress on screen over to the outbox, as the answer that replaces it or as something to clear. */
async function speak(stretch: Stretch, last: boolean): Promise<OutboxEntry[]> {
  const { turn } = stretch;
  const { place, sender, parent } = turn.message;
  const replaces = await stretch.progress.end();
  turn.progress = null;
  // A delegate's words go to the bot that asked.
  const answer = parent ? { markdown: '', tasks: [] } : answerSoFar(stretch);
  const files = answer.markdown || last ? filesOf(turn) : [];
  if (answer.markdown || last) turn.told = turn.steps.length;

  const to = (destination: Destination, contents: Outgoing[]) =>
    contents.map((content) => newEntry(destination, content));
  if (!turn.privacy) return to(place.replyTo, [...contentsOf(stretch, answer, replaces), ...files]);

  const isAnswer = last && answer.markdown !== '';
  const pointer = { markdown: isAnswer ? SENT_PRIVATELY : '', tasks: [] };
  const ifRefused = { to: place.replyTo, markdown: NO_DIRECT_MESSAGES };
  const privately = contentsOf(stretch, answer).map((content) =>
    content.kind === 'answer' ? { ...content, ifRefused } : content,
  );
  const offer: Outgoing[] = isAnswer ? [{ kind: 'card', card: shareCard(turn) }] : [];
  return [
    ...to(place.replyTo, contentsOf(stretch, pointer, replaces)),
    ...to({ platform: place.replyTo.platform, direct: sender.id }, [...privately, ...files, ...offer]),
  ];
}

const filesOf = (turn: Turn): Outgoing[] =>
  untoldCalls(turn).flatMap(({ id, files }) =>
    Array.from({ length: files }, (_, index) => ({ kind: 'file', id: `${id}-${index}` })),
  );

function contentsOf(
  stretch: Stretch,
  answer: Answer,
  replaces?: Extract<Outgoing, { kind: 'clear' }>['replaces'],
): Outgoing[] {
  if (replaces && (!answer.markdown || stretch.progress.isInherited))
    return [{ kind: 'clear', replaces }, ...contentsOf(stretch, answer)];
  if (!answer.markdown) return [];
  if (!isTooLong(stretch, answer)) return [{ kind: 'answer', answer, replaces }];
  const markdown = `${openingOf(answer.markdown)}\n\n_The whole answer is in the file below._`;
  return [
    { kind: 'answer', answer: { ...answer, markdown }, replaces },
    { kind: 'document', markdown: answer.markdown },
  ];
}

function isTooLong({ core, turn }: Stretch, answer: Answer): boolean {
  const { length } = answer.markdown;
  if (length <= OPENING_CHARACTERS * 4) return false;
  const adapter = adapterFor(core, turn.message.place.replyTo.platform);
  return length > LONGEST_ANSWER.characters || adapter.render(answer).length > LONGEST_ANSWER.messages;
}

/** The start of the text, up to any code block, which a cut would leave open. */
const openingOf = (markdown: string) => cut(markdown, OPENING_CHARACTERS).split(/^\s*(?:```|~~~)/m)[0] ?? '';
