import type { Core } from '../core.ts';
import { hashOf, randomToken } from '../support/token.ts';

export type Endpoint = { id: string; url: string };

export const urlOf = ({ web }: Core, slug: string): string => `${web.url}/mcp/${slug}`;

function newSlug({ vault }: Core) {
  const slug = randomToken();
  return { slug: vault.seal(slug), slugHash: hashOf(slug) };
}

/** The bot's endpoint, which is made when it is first asked for. */
export async function endpointOf(core: Core, bot: string): Promise<Endpoint> {
  const { mcpEndpoint } = core.database.prisma;
  await mcpEndpoint.createMany({ data: { id: randomToken(), bot, ...newSlug(core) }, skipDuplicates: true });
  const stored = await mcpEndpoint.findUniqueOrThrow({ where: { bot } });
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
