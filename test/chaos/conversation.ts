// One person's conversation under chaos: four messages, then whatever the cards ask for, then the verdict.
import { setTimeout as sleep } from 'node:timers/promises';
import { calls, refusal } from '../fakes/model.ts';
import { pick, roll } from './dice.ts';

const KINDS = ['get_order', 'refund_order', 'add_note', 'get_order'];
export const TURNS_EACH = KINDS.length;
/** Without a safeguard, conversations get stuck for good, and waiting for them shows nothing. */
const PATIENCE_MS = process.env.CHAOS_WITHOUT ? 15_000 : 150_000;
const TROUBLE = 0.04;

/** What a card says in the end, and how often the write may then have run. */
const ENDINGS = [
  [/It ran\./, (runs) => runs > 0],
  [/It did not run\./, (runs) => runs === 0],
  [/It failed|was not retried/, () => true],
];

const never = new Promise(() => {});

/** Fails a step's first request now and then, and otherwise takes a moment, as a model does. */
function flaky(step, ...purpose) {
  let asked = 0;
  return async () => {
    await sleep(roll('think', ...purpose) * 300);
    if (asked++ > 0 || roll('model', ...purpose) > TROUBLE) return step;
    const silence = () => sleep(2000, { breakOff: true });
    return pick(
      [() => refusal(429, 'Slow down', { 'retry-after': '1' }), () => refusal(500, 'Oops'), silence],
      'how',
      ...purpose,
    )();
  };
}

/** Each of these comes after the tool has done its work, which is the case that tempts a repeat. */
async function flakyTool({ dropConnection }, isRest, ...purpose) {
  await sleep(roll('work', ...purpose) * 400);
  if (roll('tool', ...purpose) > TROUBLE) return 'Done.';
  const how = pick(isRest ? [429, 500, 'drop', 'hang'] : ['drop', 'hang'], 'how', ...purpose);
  if (how === 'drop') dropConnection();
  if (typeof how === 'string') return never;
  throw Object.assign(new Error('Oops'), { status: how });
}

export async function converse({ model, orders, notes }, platform, number) {
  const chat = platform.thread();
  const wrong = [];
  const turns = KINDS.map((tool, index) => {
    const turn = { tool, runs: 0, approves: roll('approve', number, index) < 0.8, clicked: false };
    const run = (_args, context) => {
      turn.runs++;
      if (tool === 'refund_order' && !(turn.clicked && turn.approves)) wrong.push('ran unapproved');
      return flakyTool(context, tool === 'add_note', number, index);
    };
    turn.id = orders.create(run).id;
    notes.set(turn.id, run);
    const call = calls([tool, { id: turn.id, ...(tool === 'refund_order' && { amount: 5 }) }]);
    return Object.assign(turn, {
      script: model.script(flaky(call, number, index, 0), flaky(`Answered ${turn.id}z.`, number, index, 1)),
    });
  });
  if (roll('platform', number) < TROUBLE * TURNS_EACH) {
    chat.spoilSend(
      pick([{ retryAfterSeconds: 1 }, 'error', 'drop', 'swallow'], 'how', number),
      pick([0, 1, 2, 3], 'skip', number),
    );
  }
  for (const { script } of turns) await chat.say('alice', script.cue, { mention: 'bot' });

  const about = ({ id }) => chat.posts().filter(({ text }) => new RegExp(`${id}(?!\\d)`).test(text));
  const answers = (turn) => about(turn).filter(({ text }) => text.includes('Answered'));
  const cards = (turn) => about(turn).filter(({ text }) => !text.includes('Answered'));
  const endingOf = (card) => ENDINGS.find(([words]) => words.test(card.text));
  const isClosed = (card) => !card || (card.buttons.length === 0 && endingOf(card));
  const isOver = (turn) => answers(turn).length > 0 && isClosed(cards(turn).at(-1));

  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline && !turns.every(isOver); await sleep(250)) {
    for (const turn of turns) {
      const card = cards(turn).at(-1);
      const wanted = [turn.approves ? 'Approve' : 'Deny', 'Dismiss'];
      const label = card?.buttons.find((button) => wanted.includes(button.label))?.label;
      if (!label) continue;
      const posts = chat.posts();
      const earlier = posts.slice(
        0,
        posts.findLastIndex(({ text }) => text === card.text),
      );
      const nth = earlier.flatMap(({ buttons }) => buttons).filter((button) => button.label === label).length;
      turn.clicked = true;
      // Like a person, she clicks again when nothing happens.
      await Promise.race([
        chat
          .button(label, nth)
          .then((press) => press('alice'))
          .catch(() => {}),
        sleep(3000),
      ]);
    }
  }

  // Judged at the end of the run, when a late repeat has had time to show.
  return () => {
    const isMarked = ({ text }) => platform.name === 'telegram' && text.startsWith('(possible repeat)');
    const firstSigns = turns.map(({ id }) =>
      chat.posts().findIndex(({ text }) => new RegExp(`${id}(?!\\d)`).test(text)),
    );
    if (firstSigns.some((at, index) => at >= 0 && at < firstSigns[index - 1])) wrong.push('out of order');
    for (const turn of turns) {
      if (answers(turn).length === 0) wrong.push('unanswered');
      else if (!isOver(turn)) wrong.push('card stuck');
      if (cards(turn).some((card) => endingOf(card)?.[1](turn.runs) === false)) wrong.push('card untrue');
      if ([answers, cards].some((posts) => posts(turn).filter((post) => !isMarked(post)).length > 1))
        wrong.push('posted twice');
      if (turn.tool !== 'get_order' && turn.runs > 1) wrong.push('ran twice');
    }
    return {
      wrong: wrong.map((what) => ({
        what,
        platform: platform.name,
        number,
        posts: chat.posts().map(({ text }) => text),
      })),
      writes: turns.filter(({ tool, runs }) => tool !== 'get_order' && runs > 0).length,
      markedRepeats: chat.posts().filter(isMarked).length,
      mayHaveRun: chat.posts().filter(({ text }) => text.includes('may have run')).length,
    };
  };
}
