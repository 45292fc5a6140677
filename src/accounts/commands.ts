import { z } from 'zod';
import { accountsOf, identityOf } from '../access/people.ts';
import { findCall } from '../approvals/find-calls.ts';
import { callInNeed, meetNeed } from '../approvals/needs.ts';
import type { Action, Caller } from '../commands/action.ts';
import { command, requireMember } from '../commands/command.ts';
import { say } from '../commands/reply.ts';
import { secret } from '../settings/values.ts';
import { audit } from '../store/audit.ts';
import { UserError } from '../support/errors.ts';
import { utcMinute } from '../support/time.ts';
import { requireServer, serversIn } from '../tools/server.ts';
import { findAccount, hasAccounts, isPersonal, ownerOf, SHARED } from './account.ts';
import { connect, offerToConnect, ownerFor, serverWithId } from './connect.ts';
import { disconnect } from './disconnect.ts';
import { CONNECT_VERB, type ConnectDetail } from './keyring.ts';

const MAX_KEY_CHARS = 8000;

const withAccounts = ({ settings }: Caller) => serversIn(settings).filter(({ server }) => hasAccounts(server));

const oneServer = {
  access: 'member' as const,
  input: z.object({ server: z.string().describe('The tool server') }),
  suggest: { server: async (caller: Caller) => withAccounts(caller).map(({ name }) => name) },
};

export const listAccounts = command({
  name: 'account list',
  summary: 'Show your accounts on tool servers',
  access: 'member',
  input: z.object({}),
  async run(_input, caller) {
    const me = identityOf(caller.settings, caller.person.id);
    const accounts = await caller.core.database.prisma.account.findMany({ where: { owner: { in: [me, SHARED] } } });
    const lines = withAccounts(caller).map(({ id, name, server }) => {
      const account = accounts.find(({ serverId, owner }) => serverId === id && owner === ownerOf(server, me));
      const state = account ? `connected ${utcMinute(account.connectedAt)}` : 'not connected';
      return `\`${name}\`: ${isPersonal(server) ? 'your own account' : 'shared account'}, ${state}`;
    });
    return say(lines.join('\n') || 'No tool server here needs an account.');
  },
});

export const connectAccount = command({
  name: 'account connect',
  summary: 'Sign in to a tool server',
  ...oneServer,
  run: ({ server }, caller) => offerToConnect(caller, requireServer(server, caller.settings)),
});

export const disconnectAccount = command({
  name: 'account disconnect',
  summary: 'Forget your sign-in or key',
  ...oneServer,
  async run({ server }, caller) {
    const { core, settings, person } = caller;
    const named = requireServer(server, settings);
    const owner = ownerFor(caller, named);
    const owners = owner === SHARED ? [SHARED] : accountsOf(settings, person.id);
    const { deleted, revoked } = await disconnect(core, owners, named.id);
    if (deleted === 0) throw new UserError(`${server} is not connected.`);
    await audit(core.database, person.id, 'disconnected an account', { server, owner });
    if (revoked === deleted) return say(`${server} is disconnected, and has revoked Errand's access.`);
    return say(`${server} is disconnected. To end its access there too, revoke Errand in that service's settings.`);
  },
});

/** The button on a call that waits for an account. For a shared one, any admin may press it. */
export const pressConnect: Action = async (context, parameters) => {
  const { core, settings } = context;
  const seen = await findCall(core.database, parameters[0] ?? '');
  const isShared = seen?.status === 'waiting' && (seen.need?.detail as ConnectDetail | undefined)?.owner === SHARED;
  const { id, round, need } = isShared ? seen : await callInNeed(context, parameters);
  if (need?.verb !== CONNECT_VERB) throw new UserError('This request is no longer waiting for that.');
  const { serverId, owner, refused } = need.detail as ConnectDetail;
  await requireMember(context);

  // The sign-in may have ended just before the call began to wait.
  const account = await findAccount(core, serverId, owner);
  if (!account || account.id === refused) return offerToConnect(context, serverWithId(settings, serverId));
  await meetNeed(core, id, round, null);
  return {};
};

export const submitKey: Action = async (context, [serverId = '']) => {
  await requireMember(context);
  const named = serverWithId(context.settings, serverId);
  const owner = ownerFor(context, named);
  if (named.server.auth.type === 'oauth') return offerToConnect(context, named);
  const token = secret.max(MAX_KEY_CHARS).safeParse(String(context.values?.key ?? '').trim()).data;
  if (!token) throw new UserError(`A key is one line of up to ${MAX_KEY_CHARS} plain characters. Nothing was saved.`);
  return say(await connect(context.core, named, owner, context.person.id, { token }));
};
