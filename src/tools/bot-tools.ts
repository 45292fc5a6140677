import { hasAccounts, isPersonal } from '../accounts/account.ts';
import { signInAdvice } from '../accounts/keyring.ts';
import type { BotSettings, Settings, ToolSettings } from '../settings/schema.ts';
import { adaptDefinition } from './adapt.ts';
import { type CallParts, callTool } from './call.ts';
import type { Catalogue } from './catalogue.ts';
import { credentialProblem } from './credential.ts';
import { overlaid, splitToolId } from './ids.ts';
import { offeredName } from './names.ts';
import { findServer, type NamedServer } from './server.ts';
import { SIGN_IN, type SignInParts, signInTool } from './sign-in-tool.ts';
import type { BotTools, Tool } from './tool.ts';

type Parts = CallParts & SignInParts & { catalogue: Catalogue; noteUse(named: NamedServer, person: string): void };

export const NO_TOOLS = 'No tools were found on it. Check its url, and what its key is allowed to see.';

/** Undefined when the bot does not have the tool. */
export function toolSettingsOf(bot: BotSettings, server: string, tool: string): ToolSettings | undefined {
  const settings = overlaid(bot.tools, `${server}/${tool}`);
  return settings?.enabled === false || !bot.enabled ? undefined : settings;
}

/** Puts a bot's tools together from its settings and the stored catalogue. */
export async function assembleTools(parts: Parts, bot: BotSettings, settings: Settings): Promise<BotTools> {
  const assembled: BotTools = { tools: [], missing: [] };
  const servers = Object.keys(bot.tools).map((id) => splitToolId(id).server);
  for (const server of new Set(servers.sort())) {
    const named = findServer(server, settings);
    const found = await toolsFrom(parts, bot, named);
    const tools = typeof found === 'string' ? [] : found;
    const signIn = named && signInFor(parts, bot, named, tools);
    assembled.tools.push(...tools, ...(signIn ? [signIn] : []));
    const isMendable = signIn && (found === NO_TOOLS || found === signInAdvice(server));
    if (typeof found === 'string' && !isMendable) assembled.missing.push({ server, reason: found });
  }
  return assembled;
}

function signInFor(parts: Parts, bot: BotSettings, named: NamedServer, own: Tool[]): Tool | undefined {
  const { name, server } = named;
  const id = `${name}/${SIGN_IN}`;
  if (!hasAccounts(server) || !server.enabled || own.some((tool) => tool.id === id)) return undefined;
  const entries = Object.keys(bot.tools).map(splitToolId);
  const sibling = entries.find((entry) => entry.server === name && toolSettingsOf(bot, name, entry.name))?.name;
  if (!sibling || bot.tools[id]?.enabled === false) return undefined;
  return signInTool(parts, named, toolSettingsOf(bot, name, SIGN_IN) ?? toolSettingsOf(bot, name, sibling) ?? {});
}

/** The bot's tools on one server, or the reason why it has none. */
async function toolsFrom(parts: Parts, bot: BotSettings, named?: NamedServer): Promise<Tool[] | string> {
  if (!named) return 'There is no server of that name in the settings.';
  const { name: serverName, server } = named;
  if (!server.enabled) return 'It is switched off.';
  const unusable = credentialProblem(server);
  if (unusable) return unusable;
  const stored = await parts.catalogue.load(named.id);
  if (!stored.protocol) return stored.problem ?? 'Its tools have not been listed yet. Try again in a moment.';
  if (stored.tools.length === 0) return stored.problem ?? NO_TOOLS;

  const protocol = server.protocol ?? stored.protocol;
  const tools: Tool[] = [];
  let reason = 'It lists none of the tools that this bot names. Check their spelling.';
  for (const { name, pinned, latest, state, fingerprint } of stored.tools) {
    const settings = toolSettingsOf(bot, serverName, name);
    if (!settings) continue;
    const adapted = adaptDefinition(pinned);
    if ('setAside' in adapted) {
      reason = `${name} was set aside. ${adapted.setAside}`;
      continue;
    }
    const unreviewed = state !== 'pinned';
    const description = [pinned.description.trim() || name, settings.guidance].filter(Boolean).join('\n\n');
    const timeoutMs = settings.timeout ?? server.timeout;
    // An admin marked the tool read-only as it was, not as it has become.
    const repeatable = settings.readOnly === true && !unreviewed;
    const target = { named, protocol, definition: latest, timeoutMs, repeatable };
    tools.push({
      id: `${serverName}/${name}`,
      offer: { name: offeredName(serverName, name), description, inputSchema: adapted.inputSchema },
      settings,
      fingerprint,
      unreviewed,
      ...(server.auth.type !== 'none' && { account: server.auth.account }),
      check: adapted.check,
      async call(args, context) {
        const outcome = await callTool(parts, target, args, context);
        if (isPersonal(server) && outcome.status !== 'waiting') parts.noteUse(named, context.requester);
        return outcome;
      },
    });
  }
  return tools.length > 0 ? tools : reason;
}
