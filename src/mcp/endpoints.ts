import type { Core } from '../core.ts';
import { randomToken } from '../support/token.ts';
import { hashOf } from './hash.ts';

export type Endpoint = { id: string; url: string };

export const urlOf = ({ web }: Core, slug: string): string => `${web.url}/mcp/${slug}`;

function newSlug({ vault }: Core) {
  const slug = randomToken();
  return { slug: vault.seal(slug), slugHash: hashOf(slug) };
}

/**
 * Ends the URL, keys and sign-ins of each bot that was deleted. It goes by the record of changes, so it also catches a
 * bot that was deleted and made again while no process was looking.
 */
export async function forgetDeletedBots({ database }: Core): Promise<void> {
  await database.prisma.$executeRaw`
    DELETE FROM "McpEndpoint" endpoint USING "SettingsChange" change
    WHERE change.id > endpoint.since AND change.path = ARRAY['bots', endpoint.bot]`;
}

/** The bot's endpoint, which is made when it is first asked for. */
export async function endpointOf(core: Core, bot: string): Promise<Endpoint> {
  const { prisma } = core.database;
  await forgetDeletedBots(core);
  const { slug, slugHash } = newSlug(core);
  await prisma.$executeRaw`
    INSERT INTO "McpEndpoint" (id, bot, slug, "slugHash", since)
    SELECT ${randomToken()}, ${bot}, ${slug}, ${slugHash}, coalesce(max(id), 0) FROM "SettingsChange"
    ON CONFLICT (bot) DO NOTHING`;
  const stored = await prisma.mcpEndpoint.findUniqueOrThrow({ where: { bot } });
  return { id: stored.id, url: urlOf(core, core.vault.open(stored.slug)) };
}

/** Keys go on working. Sign-ins end, since their tokens were issued for the old URL. */
export async function rotateEndpoint(core: Core, bot: string): Promise<Endpoint> {
  const { id } = await endpointOf(core, bot);
  await core.database.prisma.mcpEndpoint.update({
    where: { id },
    data: { ...newSlug(core), signIns: { deleteMany: {} } },
  });
  return endpointOf(core, bot);
}
