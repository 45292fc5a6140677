import type { PersonId } from '../channel/message.ts';
import type { Core } from '../core.ts';
import { audit } from '../store/audit.ts';
import { UserError } from '../support/errors.ts';
import { hashOf, randomToken } from '../support/token.ts';
import { endpointOf } from './endpoints.ts';

export async function keysOf(core: Core, bot: string) {
  const { id: endpointId } = await endpointOf(core, bot);
  return core.database.prisma.mcpKey.findMany({
    where: { endpointId },
    select: { name: true, createdBy: true, createdAt: true },
    orderBy: { createdAt: 'asc' },
  });
}

/** Returns the key, which nothing can show again. */
export async function createKey(core: Core, bot: string, name: string, createdBy: PersonId): Promise<string> {
  const { id: endpointId } = await endpointOf(core, bot);
  const key = `errand_${randomToken()}${randomToken()}`;
  const data = { id: randomToken(), endpointId, name, hash: hashOf(key), createdBy };
  const { count } = await core.database.prisma.mcpKey.createMany({ data, skipDuplicates: true });
  if (count === 0) throw new UserError(`${bot} already has a key called "${name}". Give the new one another name.`);
  await audit(core.database, createdBy, 'created an MCP key', { bot, name });
  return key;
}

export async function revokeKey(core: Core, bot: string, name: string, author: PersonId): Promise<void> {
  const { count } = await core.database.prisma.mcpKey.deleteMany({ where: { endpoint: { bot }, name } });
  if (count === 0) throw new UserError(`${bot} has no key called "${name}". See \`/errand mcp key list ${bot}\`.`);
  await audit(core.database, author, 'revoked an MCP key', { bot, name });
}
