import type { ServerSettings, Settings } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';
import { digest } from './definition.ts';

/** `id` stands for the name and the address: at a new address it is a new server, with its own catalogue and accounts. */
export type NamedServer = { id: string; name: string; server: ServerSettings };

const named = (name: string, server: ServerSettings): NamedServer => ({ id: digest(name, server.url), name, server });

export const serversIn = ({ servers }: Settings): NamedServer[] =>
  Object.entries(servers).map(([name, server]) => named(name, server));

export function findServer(name: string, { servers }: Settings): NamedServer | undefined {
  const server = Object.hasOwn(servers, name) && servers[name];
  return server ? named(name, server) : undefined;
}

export function requireServer(name: string, settings: Settings): NamedServer {
  const found = findServer(name, settings);
  if (!found) throw new UserError(`There is no tool server named ${name}.`);
  return found;
}
