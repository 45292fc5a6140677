import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BOT } from '../fakes/slack-workspace.ts';
import { REMARK, startBilling, TOKEN } from '../fixtures/release.ts';
import { shown } from '../support/deployment.ts';
import { deployIn } from './set-up.ts';

const BACKUPS = readdirSync('test/fixtures').filter((name) => name.endsWith('.sql'));

test.each(BACKUPS)(
  '%s opens, with its settings, secrets and history, and its open approval is finished',
  async (name) => {
    const file = resolve('test/fixtures', name);
    const [errand, billing] = await Promise.all([deployIn({ onTestFinished }, { start: false }), startBilling()]);
    onTestFinished(billing.close);
    rmSync(join(errand.options.cwd, 'errand.yaml'));
    expect(readFileSync(file, 'utf8')).not.toContain(TOKEN);
    expect(await errand.cli(['restore', file])).toMatchObject({ code: 0, stdout: expect.stringContaining('2 calls') });

    // Slack still has the cards that were posted then.
    const [alice, bob] = [errand.platform.direct('alice'), errand.platform.direct('bob')];
    for (const { posted, address } of await errand.sql('SELECT posted, address FROM "Outbox"')) {
      (address.chat === alice.channel ? alice : bob).add({ ts: posted, user: BOT.user, text: 'A card' });
    }
    await errand.start();
    await (await alice.button('Retry'))('alice');
    await shown(alice, 'It ran.');
    await shown(bob, 'may have run since the backup');
    expect(billing.calls.map(({ args }) => args)).toEqual([{ invoice: 'open-for-alice' }]);

    // The first few cues are taken by the messages in the backup.
    const next = Array.from({ length: 5 }, () => errand.model.script('I remember.')).at(-1);
    await alice.say('alice', next.cue);
    await shown(alice, 'I remember.');
    expect(next.requests[0].text).toContain(REMARK);
    expect(next.requests[0].text).toContain('Credited finished.');
  },
);
