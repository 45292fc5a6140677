import { isPersonal, ownerOf } from '../accounts/account.ts';
import { AccountNeeded, type Keyring } from '../accounts/keyring.ts';
import type { ToolSettings } from '../settings/schema.ts';
import { messageOf } from '../support/errors.ts';
import { offeredName } from './names.ts';
import type { NamedServer } from './server.ts';
import type { Tool } from './tool.ts';

export const SIGN_IN = 'sign_in';

export type SignInParts = { keyring: Keyring; listFor(named: NamedServer, owner: string): Promise<void> };

/**
 * Errand's own tool on a server that has accounts, which may list nothing until someone has signed in. It is open to
 * those who may use `sibling`, another of the bot's entries for that server.
 */
export function signInTool({ keyring, listFor }: SignInParts, named: NamedServer, sibling: ToolSettings): Tool {
  const { id, name, server } = named;
  const { community, withOutsiders, who, where } = sibling;
  return {
    id: `${name}/${SIGN_IN}`,
    offer: {
      name: offeredName(name, SIGN_IN),
      description: `Signs in to ${name}. Call it when ${name} is needed and its other tools are missing, or when asked to.`,
      inputSchema: { type: 'object', properties: {} },
    },
    settings: { community, withOutsiders, who, where, confirm: false, readOnly: true, status: `Signing in to ${name}` },
    fingerprint: id,
    unreviewed: false,
    account: isPersonal(server) ? 'personal' : 'shared',
    check: () => ({ args: {} }),
    async call(_args, { requester }) {
      const owner = ownerOf(server, requester);
      try {
        await keyring.require(named, owner);
        await listFor(named, owner);
        return { status: 'succeeded', text: `Signed in to ${name}. Its tools can be used now.` };
      } catch (error) {
        if (error instanceof AccountNeeded) return { status: 'waiting', need: error.need };
        return { status: 'failed', text: messageOf(error) };
      }
    },
  };
}
