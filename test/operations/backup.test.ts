import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { calls } from '../fakes/model.ts';
import { gate, report, shown, useDeployment } from '../support/deployment.ts';
import { runErrand, until } from '../support/errand.ts';
import { createDatabase, query } from '../support/services.ts';
import { onSlack } from './set-up.ts';

const AWKWARD = 'Tab\t, back\\slash, Zoë 🙂, \u2028 and a line that ends rows:\n\\.\nCOPY';

const errand = useDeployment({
  startPlatform: onSlack,
  // A call stays out while the backup is made.
  configure: (config) => Object.assign(config.servers.orders, { timeout: '2m' }),
});
const path = (name) => join(errand.options.cwd, name);
const cliWith = (env, ...args) => runErrand(args, { ...errand.options, env: { ...errand.options.env, ...env } });
const refusal = (text) => ({ code: 1, output: expect.stringContaining(text) });
const ledger = () => errand.sql('SELECT * FROM "AgentToolExecution" ORDER BY id');
let asked, running, thinking, note, backedUp;

/** The backup with one thing changed, and a checksum to match. */
function writeVariant(name, from, to) {
  const body = readFileSync(path('backup.sql'), 'utf8').replace(/-- sha256 .+\n$/, '');
  const changed = body.replace(from, to);
  expect(changed).not.toBe(body);
  writeFileSync(path(name), `${changed}-- sha256 ${createHash('sha256').update(changed).digest('hex')}\n`);
}

// One call waits for approval, one runs, and one turn has not reached its write. All of them end after the backup.
beforeAll(async () => {
  const [refunding, answering] = [gate(), gate()];
  note = errand.orders.create();
  asked = await errand.askForRefund(undefined, { note: AWKWARD });
  running = await errand.askForRefund(() => refunding.opened.then(() => 'Refunded slowly.'));
  thinking = await errand.ask(() => answering.opened.then(() => calls(['add_note', { id: note.id }])), report);
  await (await running.chat.button('Approve'))('alice');
  await until(() => expect([running.refunds().length, thinking.script.requests.length]).toEqual([1, 1]));
  const approve = await asked.chat.button('Approve');
  await errand.sql(`INSERT INTO "Schedule" (id, owner, bot, task, days, at, "timeZone", place, "dueAt")
    SELECT 'daily', requester, bot, 'Report', 'daily', to_char(now() AT TIME ZONE 'UTC' - interval '1 hour', 'HH24:MI'),
      'UTC', message->'place', now() + interval '1 day' FROM "Turn" WHERE bot IS NOT NULL LIMIT 1`);

  backedUp = await errand.cli(['backup', 'backup.sql']);
  refunding.open();
  answering.open();
  await approve('alice');
  await Promise.all([asked, running, thinking].map(({ chat }) => shown(chat, 'Outcome:')));
});

test('a backup is made while Errand serves, is private, and leaves out the key and says so', () => {
  expect(backedUp).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/leaves out the secret key.+ERRAND_SECRET_KEY/),
  });
  expect(statSync(path('backup.sql')).mode & 0o777).toBe(0o600);
  expect(readFileSync(path('backup.sql'), 'utf8')).not.toContain(errand.options.env.ERRAND_SECRET_KEY);
});

test('what cannot be done safely is refused, and nothing changes', async () => {
  const whole = readFileSync(path('backup.sql'), 'utf8');
  writeFileSync(path('cut.sql'), whole.slice(0, whole.lastIndexOf('COPY public')));
  writeVariant('misfit.sql', '"Turn" (id,', '"Turn" (unheard_of,');

  const [serving, cut, keyless, otherFile] = await Promise.all([
    errand.cli(['restore', 'backup.sql', '--replace']),
    errand.cli(['restore', 'cut.sql', '--replace']),
    cliWith({ DATABASE_URL: '', ERRAND_DATA_DIR: 'new', ERRAND_SECRET_KEY: 'cd'.repeat(32) }, 'restore', 'backup.sql'),
    errand.cli(['backup', 'errand.yaml']),
  ]);
  expect(serving).toMatchObject(refusal('Stop every Errand process'));
  expect(cut).toMatchObject(refusal('cut short'));
  expect(keyless).toMatchObject(refusal('needs the secret key'));
  expect(existsSync(path('new'))).toBe(false);
  expect(otherFile).toMatchObject(refusal('is not a backup'));
  expect(await errand.cli(['backup', 'nightly/errand.sql'])).toMatchObject(refusal('there is no folder nightly'));

  await errand.processes[0].end();
  const before = await ledger();
  const [unasked, failing] = await Promise.all([
    errand.cli(['restore', 'backup.sql']),
    errand.cli(['restore', 'misfit.sql', '--replace']),
  ]);
  expect(unasked).toMatchObject(refusal('add --replace'));
  expect(failing).toMatchObject(refusal('unheard_of'));
  expect(await ledger()).toEqual(before);
});

test("a backup that is run without Errand's environment, as by cron, does not replace the last with an empty one", async () => {
  const last = readFileSync(path('backup.sql'), 'utf8');
  writeFileSync(path('nightly.sql'), last);
  const result = await cliWith({ DATABASE_URL: '', ERRAND_DATA_DIR: 'unused' }, 'backup', 'nightly.sql');
  expect(result).toMatchObject(refusal('no database'));
  expect(readFileSync(path('nightly.sql'), 'utf8')).toBe(last);
  expect(existsSync(path('unused'))).toBe(false);
});

test('after a restore nothing that was unfinished runs again, until a person chooses Retry', async () => {
  // The schedule has fallen due since the backup.
  writeVariant('older.sql', /^(daily\t.+?\t)\d{4}(-\d\d-\d\d )/m, (_, before, after) => `${before}2024${after}`);
  expect(await errand.cli(['restore', 'older.sql', '--replace'])).toMatchObject({ code: 0 });
  expect(await errand.sql('SELECT "dueAt" > now() AS later FROM "Schedule"')).toEqual([{ later: true }]);
  await errand.start();
  await shown(asked.chat, 'may have run since the backup');
  await shown(running.chat, 'may have run since the backup');
  await shown(thinking.chat, 'It may have been done since');
  await shown(thinking.chat, 'Stopped.');
  await (await running.chat.button('Dismiss'))('alice');
  await shown(running.chat, 'Stopped.');
  expect([asked.refunds(), running.refunds(), note.calls('add_note')].map(({ length }) => length)).toEqual([1, 1, 1]);

  await (await asked.chat.button('Retry'))('alice');
  await shown(asked.chat, 'It ran.');
  expect(asked.refunds().map(({ note }) => note)).toEqual([AWKWARD, AWKWARD]);
});

test('data moves from an outside database to the private cluster, and from there to an empty database', async () => {
  // CI names the programs of another major version, which the private cluster then runs.
  const PATH = [process.env.OTHER_POSTGRES, process.env.PATH].filter(Boolean).join(delimiter);
  const inPrivate = { DATABASE_URL: '', ERRAND_DATA_DIR: 'data', PATH };
  const outside = await createDatabase('TEMPLATE template0');
  expect(await cliWith(inPrivate, 'restore', 'backup.sql')).toMatchObject({ code: 0 });
  expect(await cliWith(inPrivate, 'backup', 'private.sql')).toMatchObject({ code: 0 });
  if (process.env.OTHER_POSTGRES) {
    const major = execFileSync(join(process.env.OTHER_POSTGRES, 'postgres'), ['--version'], { encoding: 'utf8' }).match(
      /\d+/,
    );
    expect(readFileSync(path('private.sql'), 'utf8')).toContain(`Dumped from database version ${major}.`);
  }
  expect(await cliWith({ DATABASE_URL: outside }, 'restore', 'private.sql')).toMatchObject({ code: 0 });

  const contents = `SELECT message, (SELECT document FROM "Settings"),
    (SELECT json_agg(arguments) FROM "AgentToolExecution" WHERE "turnId" = "Turn".id) FROM "Turn" ORDER BY id`;
  const moved = await query(outside, contents);
  expect(moved).toHaveLength(3);
  expect(moved).toEqual(await errand.sql(contents));
});
