// A process that opens the storage, prints it, and closes it on SIGTERM. Arguments: DATA_DIR [UID].
import { openStorage } from '../../dist/src/store/storage.js';
import { createLog } from '../../dist/src/support/log.js';

const [dataDir, uid] = process.argv.slice(2);
if (uid) {
  process.setgroups([]);
  process.setgid(Number(uid));
  process.setuid(Number(uid));
}
const storage = await openStorage({ dataDir, say: console.error, log: createLog('warn') });
process.on('SIGINT', () => console.error('draining'));
process.on('SIGTERM', () => storage.close().then(() => process.exit()));
console.log(JSON.stringify(storage));
