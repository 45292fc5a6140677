import { appendFileSync } from 'node:fs';
import { join } from 'node:path';

/** Keeps what Errand sent to a fake, when RECORD_REQUESTS names a folder, to be checked against the API references. */
export function record(platform: string, request: object) {
  const folder = process.env.RECORD_REQUESTS;
  if (folder) appendFileSync(join(folder, `${platform}.jsonl`), `${JSON.stringify(request)}\n`);
}
