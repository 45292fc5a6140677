import type { JsonObject } from '../support/json.ts';
import { clean } from './clean.ts';
import type { Database } from './database.ts';

/** Records something that is neither a tool call nor a change of settings, such as a sign-in. `detail` holds no secret. */
export async function audit(database: Database, actor: string, action: string, detail: JsonObject = {}): Promise<void> {
  await database.prisma.auditEvent.create({ data: { actor, action, detail: clean(detail) } });
}
