import { type Call, isSettled, needsPerson, splitToolId } from '../approvals/call.ts';
import { groupIntoCards } from '../approvals/card.ts';
import type { Answer, Task } from '../channel/content.ts';
import { countFirstAttempt } from '../channel/deliver.ts';
import { newEntry, type OutboxEntry, type Outgoing } from '../channel/outbox.ts';
import { saveTurn } from '../conversation/save-turn.ts';
import { type Turn, textOf } from '../conversation/turn.ts';
import { adapterFor } from '../core.ts';
import { cut } from '../support/text.ts';
import { randomToken } from '../support/token.ts';
import type { Stretch } from './run.ts';

/** Beyond either of these, an answer is easier to read as a file. */
const LONGEST_ANSWER = { characters: 40_000, messages: 8 };
const OPENING_CHARACTERS = 1200;

/** The calls that ran since the turn last spoke. Those on its last cards ran after it did. */
const untoldCalls = ({ calls, told }: Turn): Call[] =>
  calls.filter((call) => call.attempts > 0 && (call.step >= told || (call.step === told - 1 && call.card)));

export function answerSoFar(stretch: Stretch): Answer {
  const { turn, draft } = stretch;
  const paragraphs = [...turn.steps.slice(turn.told).map(textOf), draft].filter((text) => text.trim());
  return { markdown: paragraphs.join('\n\n'), tasks: untoldCalls(turn).map((call) => taskOf(stretch, call)) };
}

function taskOf({ tools, notices }: Stretch, call: Call): Task {
  const status = tools.tools.find(({ id }) => id === call.tool)?.settings.status;
  const task = { id: call.id, title: status ?? `Using ${splitToolId(call.tool).name}` };
  if (call.status === 'running') return { ...task, state: 'running', detail: notices.get(call.id) };
  return { ...task, state: call.status === 'succeeded' ? 'done' : 'failed' };
}

/** Ends the turn with what it has not said yet, and `closing` after that. */
export async function finish(stretch: Stretch, closing?: string): Promise<void> {
  const { turn } = stretch;
  const lastWords = [stretch.draft, closing].filter((text) => text?.trim()).join('\n\n');
  if (lastWords) turn.steps.push([{ type: 'text', text: lastWords }]);
  stretch.draft = '';
  const entries = await speak(stretch, true);
  turn.status = turn.bot ? 'done' : 'skipped';
  await save(stretch, entries);
}

/** Says what there is to say and puts up the cards. The turn stays open, and holds nothing while it waits. */
export async function waitForPeople(stretch: Stretch): Promise<void> {
  const { turn } = stretch;
  const entries = await speak(stretch, false);
  const uncarded = turn.calls.filter((call) => needsPerson(call) && !call.card);
  for (const calls of groupIntoCards(uncarded)) {
    const card = randomToken();
    for (const call of calls) call.card = card;
    entries.push(newEntry(turn.message.place.replyTo, { kind: 'calls' }, card));
  }
  turn.waits += 1;
  await save(stretch, entries, uncarded);
}

async function save({ core, lease, turn }: Stretch, outbox: OutboxEntry[], calls?: Call[]) {
  if (!lease.cardsChanged) countFirstAttempt(core, lease, outbox);
  await saveTurn(lease, turn, { outbox, calls });
}

/** Hands the progress on screen over to the outbox, as the answer that replaces it or as something to clear. */
async function speak(stretch: Stretch, last: boolean): Promise<OutboxEntry[]> {
  const { turn } = stretch;
  const replaces = await stretch.progress.end();
  const answer = answerSoFar(stretch);
  const contents: Outgoing[] = [];

  if (answer.markdown) {
    const long = isTooLong(stretch, answer);
    const markdown = long
      ? `${openingOf(answer.markdown)}\n\n_The whole answer is in the file below._`
      : answer.markdown;
    contents.push({ kind: 'answer', answer: { ...answer, markdown }, replaces });
    if (long) contents.push({ kind: 'document', markdown: answer.markdown });
  } else if (replaces) contents.push({ kind: 'clear', replaces });

  if (answer.markdown || last) {
    for (const { id, files } of untoldCalls(turn).filter(isSettled)) {
      for (let index = 0; index < files; index++) contents.push({ kind: 'file', id: `${id}-${index}` });
    }
    turn.told = turn.steps.length;
  }
  turn.progress = null;
  return contents.map((content) => newEntry(turn.message.place.replyTo, content));
}

function isTooLong({ core, turn }: Stretch, answer: Answer): boolean {
  const { length } = answer.markdown;
  if (length <= OPENING_CHARACTERS * 4) return false;
  const adapter = adapterFor(core, turn.message.place.replyTo.platform);
  return length > LONGEST_ANSWER.characters || adapter.render(answer).length > LONGEST_ANSWER.messages;
}

/** The start of the text, up to any code block, which a cut would leave open. */
const openingOf = (markdown: string) => cut(markdown, OPENING_CHARACTERS).split(/^\s*(?:```|~~~)/m)[0] ?? '';
