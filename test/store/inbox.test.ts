import { expect, onTestFinished, test } from 'vitest';
import { receive } from '../../src/channel/inbox.ts';
import { validateSettings } from '../../src/settings/validate.ts';
import { openDatabase } from '../../src/store/database.ts';
import { openSession } from '../../src/store/session.ts';
import { createLog } from '../../src/support/log.ts';
import { until } from '../support/errand.ts';
import { createDatabase, query } from '../support/services.ts';

const place = { conversation: 'slack:C1:1', channel: 'slack:C1', replyTo: { platform: 'slack', chat: 'C1' } };
const said = (text) => ({ id: `slack:${text}`, sender: { id: 'slack:U1' }, place, text, addressedTo: 'bot' });

test('a "stop" whose process dies once it has taken effect is heard, and its second copy starts no turn', async () => {
  const [url, log] = [await createDatabase(), createLog('silent')];
  const [database, session] = [openDatabase(url, log), await openSession(url, log)];
  onTestFinished(() => Promise.all([database.close(), session.close()]));
  const core = { database, session, settings: { current: async () => validateSettings({}) }, wake() {} };
  const heard = [];
  session.on('stop', (payload) => heard.push(JSON.parse(payload)));
  await receive(core, said('question'));

  async function run(...args) {
    const rows = await database.run(...args);
    const ended = await query(url, `UPDATE "Turn" SET status = 'done' WHERE stopped RETURNING id`);
    if (ended.length > 0) throw new Error('Killed');
    return rows;
  }
  await expect(receive({ ...core, database: { run } }, said('stop'))).rejects.toThrow('Killed');
  await receive(core, said('stop'));

  expect(await query(url, 'SELECT status FROM "Turn" ORDER BY id')).toEqual([
    { status: 'done' },
    { status: 'skipped' },
  ]);
  await until(() => expect(heard).toEqual([[place.conversation, 1]]));
});
