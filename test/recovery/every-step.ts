import { expect, onTestFinished, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { tapDatabase } from '../support/database-tap.ts';
import { deploy, postsWith, report } from '../support/deployment.ts';
import { until } from '../support/errand.ts';

/** Each frozen conversation keeps one of the process's database connections, and the others need some. */
const AT_ONCE = 8;
/** Housekeeping that a turn does a varying number of times, and that records nothing of it. */
const NOT_A_STEP = ['claim', 'read-outbox', 'remember-progress'];

const UNFINISHED = `SELECT conversation.*, (SELECT json_agg(entry) FROM "Outbox" entry WHERE "conversationId" = conversation.id) AS outbox,
  (SELECT json_agg(turn.status) FROM "Turn" turn WHERE "conversationId" = conversation.id) AS turns
  FROM "Conversation" conversation WHERE "wakeAt" IS NOT NULL`;

/**
 * Takes a turn with a read, a card and a write, freezes it just before or just after its nth write to the database,
 * kills the process there, and does that for every n.
 */
export function crashContract(options) {
  test('kill -9 before or after any step of a turn loses nothing and repeats no write', {
    timeout: 200_000,
  }, async () => {
    const errand = await deploy({ ...options, start: false });
    const tap = await tapDatabase(errand.options.env.DATABASE_URL);
    onTestFinished(() => Promise.all([errand.close(), tap.close()]));
    const restart = () => errand.start([], { DATABASE_URL: tap.url });

    const cases = [];
    tap.onStatement = (name, [first, ...rest]) => {
      const turn = cases.find(({ conversation, cue }) =>
        conversation ? conversation === first : rest.join().includes(cue),
      );
      const recordsNothing = NOT_A_STEP.includes(name) || (name === 'release' && !rest.at(-1));
      if (!turn || recordsNothing) return;
      // A platform may deliver a message twice at once.
      if (turn.conversation && name.startsWith('store-')) return;
      turn.conversation = first;
      // Steps go by name, since a turn that is slow enough to show progress has more of them.
      const step = `${name} ${turn.steps.filter((earlier) => earlier.startsWith(`${name} `)).length + 1}`;
      turn.steps.push(step);
      if (step !== turn.crashAt || turn.survived) return;
      turn.frozen = true;
      return turn.side;
    };

    function begin(crashAt, side) {
      const [chat, order] = [errand.platform.thread(), errand.orders.create()];
      const { cue } = errand.model.script(
        calls(['get_order', { id: order.id }]),
        calls(['refund_order', { id: order.id, amount: 7 }]),
        report,
      );
      const turn = { cue, crashAt, side, steps: [], chat, order };
      cases.push(turn);
      turn.done = (async () => {
        await chat.say('alice', cue, { mention: 'bot' });
        const approve = await chat.button('Approve');
        const waiting = () => postsWith(chat, 'Run refund_order').some(({ buttons }) => buttons.length > 0);
        // Like a person, Alice clicks again when nothing happens.
        await until(async () => {
          if (!postsWith(chat, /Approved by/).length && waiting()) await pressOrGiveUp(approve);
          expect(postsWith(chat, /Outcome:|may have run/)).not.toEqual([]);
        });
        if (postsWith(chat, 'may have run').length > 0) {
          turn.doubted = true;
          const dismiss = await chat.button('Dismiss');
          await until(async () => {
            await pressOrGiveUp(dismiss);
            expect(postsWith(chat, 'Outcome:')).not.toEqual([]);
          });
        }
        turn.ended = true;
      })();
      return turn;
    }

    const settled = () => until(async () => expect(await errand.sql(UNFINISHED)).toEqual([]));
    await restart();
    const undisturbed = begin();
    await undisturbed.done;
    await settled();
    const points = undisturbed.steps.flatMap((step) => [
      [step, 'before'],
      [step, 'after'],
    ]);

    while (points.length > 0) {
      const batch = points.splice(0, AT_ONCE).map(([step, side]) => begin(step, side));
      // A turn may end without the step, if only progress calls for it.
      await until(() => expect(batch.filter(({ frozen, ended }) => !frozen && !ended)).toHaveLength(0));
      await errand.kill();
      for (const turn of batch) turn.survived = true;
      await restart();
      await Promise.all(batch.map(({ done }) => done));
    }
    await settled();

    for (const { chat, order, doubted, crashAt, side } of cases) {
      const where = `killed ${side} ${crashAt}`;
      const unmarked = (text) =>
        postsWith(chat, text).filter((post) => !/possible repeat|may be a repeat/i.test(post.text));
      expect(order.calls('refund_order').length, where).toBeOneOf(doubted ? [0, 1] : [1]);
      for (const text of ['Outcome:', 'refund_order on orders']) {
        expect(postsWith(chat, text).length, where).toBeOneOf(options.findsEarlierPost === false ? [1, 2] : [1]);
        expect(unmarked(text).length, where).toBeLessThan(2);
      }
      // Both copies of a repeated card say this, if the first was clicked.
      expect(postsWith(chat, doubted ? 'was not retried' : 'It ran.'), where).not.toEqual([]);
      await until(() => expect(chat.spinning(), where).toBe(false));
    }
    expect(cases.filter(({ frozen }) => frozen).length).toBeGreaterThan(20);
    // Only a kill between recording the write's start and recording its end leaves doubt.
    expect(cases.filter(({ doubted }) => doubted).map(({ side, crashAt }) => `${side} ${crashAt}`)).toEqual([
      'after move-call 2',
      'before move-call 3',
    ]);
    expect([...errand.platform.violations, ...errand.model.violations]).toEqual([]);
  });
}

/** A click on a process that is then killed is never answered. */
const pressOrGiveUp = (press) =>
  Promise.race([press('alice').catch(() => {}), new Promise((resolve) => setTimeout(resolve, 2000))]);
