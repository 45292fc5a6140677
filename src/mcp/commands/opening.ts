import { z } from 'zod';
import { botNamed } from '../../agent/bots.ts';
import type { Button, Reply } from '../../channel/content.ts';
import type { Action, Caller } from '../../commands/action.ts';
import { command, requireAdmin } from '../../commands/command.ts';
import { question, say } from '../../commands/reply.ts';
import { audit } from '../../store/audit.ts';
import { hashOf } from '../../support/token.ts';
import { endpointOf, rotateEndpoint } from '../endpoints.ts';
import { createKey, keysOf } from '../keys.ts';
import { botOrMain, changeOffer, requireConfigured, suggestBots } from './bot.ts';
import { exposureOf, fullListOf, listed, SEARCH_WARNING } from './exposure.ts';
import { shownOnce } from './key.ts';

const ACCESS = z.enum(['key', 'url']);
const LABELS = { key: 'Open with a key', url: 'Open to anyone with the URL' };

/** The card that comes before opening. Its buttons carry a digest of it, so they open only what the admin saw. */
async function warningOf(caller: Caller, name: string, choices = ACCESS.options) {
  const { approvers, search } = botNamed(caller.settings, name).mcp;
  const exposure = await exposureOf(caller, name);
  const digest = hashOf(JSON.stringify([exposure, approvers, search])).slice(0, 8);
  const buttons = choices.map<Button>((access) => ({
    label: LABELS[access],
    action: `mcp-open:${name}:${access}:${digest}`,
    style: access === 'key' ? 'primary' : 'danger',
  }));
  const others =
    approvers.length > 0 ? `they go to ${listed(approvers)}` : 'they are refused, since it has no MCP approvers';
  const section = {
    title: `Open ${name} to assistants?`,
    text: `Whoever gets in can ask it about all that it knows${exposure.length > 0 ? ', and have it use these:' : '. It has no tools.'}`,
    fields: exposure.map(({ label, names }) => ({ label, value: listed(names) })),
    note: `A person who signed in gets their approvals in a direct message. For anyone else ${others}. ${search ? SEARCH_WARNING : ''}`.trim(),
    buttons,
  };
  const reply: Reply = { ...question(section), file: fullListOf(exposure) };
  return { digest, reply };
}

const on = command({
  name: 'mcp on',
  summary: 'Open a bot to assistants',
  access: 'admin',
  input: z.object({ bot: botOrMain, access: ACCESS.describe('What a caller needs').optional() }),
  suggest: suggestBots,
  run: async ({ bot, access }, caller) => (await warningOf(caller, bot, access && [access])).reply,
});

const open: Action = async (caller, [bot = '', chosen, seen]) => {
  requireAdmin(caller);
  const { core, person } = caller;
  const access = ACCESS.parse(chosen);
  const { digest, reply } = await warningOf(caller, bot, [access]);
  if (digest !== seen) return { ...say(`${bot} has changed since that card, so here it is again.`), ...reply };

  await changeOffer(caller, bot, { access });
  const { url } = await endpointOf(core, bot);
  const lines = [
    `${bot} is open to ${access === 'key' ? 'those with a key or a sign-in' : 'anyone with this URL'}: \`${url}\``,
  ];
  if (access === 'key' && (await keysOf(core, bot)).length === 0) {
    lines.push(shownOnce('first', await createKey(core, bot, 'first', person.id)));
  }
  return say([...lines, `\`/errand mcp show ${bot}\` gives the set-up for each assistant.`].join('\n'));
};

const off = command({
  name: 'mcp off',
  summary: 'Close a bot to assistants',
  access: 'admin',
  input: z.object({ bot: botOrMain }),
  suggest: suggestBots,
  async run({ bot }, caller) {
    await changeOffer(caller, bot, { access: 'off' });
    return say(`MCP is off for ${bot}. Turning it on again brings back the same URL, keys and sign-ins.`);
  },
});

const rotate = command({
  name: 'mcp rotate',
  summary: "Replace a bot's MCP URL",
  access: 'admin',
  input: z.object({ bot: botOrMain }),
  suggest: suggestBots,
  async run({ bot }, caller) {
    requireConfigured(caller, bot);
    const { url } = await rotateEndpoint(caller.core, bot);
    await audit(caller.core.database, caller.person.id, 'rotated an MCP URL', { bot });
    return say(
      `The URL of ${bot} is now \`${url}\`\nThe old one is gone. Keys still work, and people must sign in again.`,
    );
  },
});

export const openingCommands = [on, off, rotate];
export const openingActions = { 'mcp-open': open };
