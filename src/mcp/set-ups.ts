import type { Core } from '../core.ts';
import type { Settings } from '../settings/schema.ts';
import { endpointOf } from './endpoints.ts';
import type { OpenAccess } from './settings.ts';

export type SetUp = {
  client: string;
  /** What to do with the snippet. Backticks mark code. */
  instructions: string;
  snippet: string;
  /** `url` opens the app itself. `webUrl` does so through its maker's site, for chats that link only to the web. */
  install?: { label: string; url: string; webUrl: string };
};

export type SetUps = { url: string; access: OpenAccess; setUps: SetUp[] };

/** Snippets name the variable, so that none of them holds a key. */
export const KEY_VARIABLE = 'ERRAND_MCP_KEY';

/** A bot's URL and how to add it to each assistant. Undefined while it is off. */
export async function setUpsOf(core: Core, { bots }: Settings, bot: string): Promise<SetUps | undefined> {
  const access = Object.hasOwn(bots, bot) ? bots[bot]?.mcp.access : undefined;
  if (!access || access === 'off') return undefined;
  const { url } = await endpointOf(core, bot);
  const server = { name: `errand-${bot}`, url, keyed: access === 'key' };
  return { url, access, setUps: [claudeCode, codex, cursor, vsCode, claudeApp, chatGpt].map((setUp) => setUp(server)) };
}

type Server = { name: string; url: string; keyed: boolean };

const asJson = (value: object) => JSON.stringify(value, null, 2);

const claudeCode = ({ name, url, keyed }: Server): SetUp => ({
  client: 'Claude Code',
  instructions: 'Run this in a shell.',
  snippet: `claude mcp add --transport http ${name} ${url}${keyed ? ` --header "Authorization: Bearer $${KEY_VARIABLE}"` : ''}`,
});

const codex = ({ name, url, keyed }: Server): SetUp => ({
  client: 'Codex',
  instructions: 'Run this in a shell.',
  snippet: `codex mcp add ${name} --url ${url}${keyed ? ` --bearer-token-env-var ${KEY_VARIABLE}` : ''}`,
});

function cursor({ name, url, keyed }: Server): SetUp {
  const headers = keyed ? { Authorization: `Bearer \${env:${KEY_VARIABLE}}` } : undefined;
  const query = new URLSearchParams({ name, config: Buffer.from(JSON.stringify({ url })).toString('base64') });
  const install = {
    label: 'Add to Cursor',
    url: `cursor://anysphere.cursor-deeplink/mcp/install?${query}`,
    webUrl: `https://cursor.com/en/install-mcp?${query}`,
  };
  return {
    client: 'Cursor',
    instructions: 'Add this to `~/.cursor/mcp.json`.',
    snippet: asJson({ mcpServers: { [name]: { url, headers } } }),
    ...(!keyed && { install }),
  };
}

function vsCode({ name, url, keyed }: Server): SetUp {
  const server = { type: 'http', url };
  const input = { type: 'promptString', id: `${name}-key`, description: `The key for ${name}`, password: true };
  const headers = keyed ? { Authorization: `Bearer \${input:${input.id}}` } : undefined;
  const install = {
    label: 'Add to VS Code',
    url: `vscode:mcp/install?${encodeURIComponent(JSON.stringify({ name, ...server }))}`,
    webUrl: `https://insiders.vscode.dev/redirect/mcp/install?${new URLSearchParams({ name, config: JSON.stringify(server) })}`,
  };
  return {
    client: 'VS Code',
    instructions: 'Add this to `.vscode/mcp.json`.',
    snippet: asJson({ servers: { [name]: { ...server, headers } }, inputs: keyed ? [input] : undefined }),
    ...(!keyed && { install }),
  };
}

const SIGN_IN = 'then sign in with the code that it shows.';

const claudeApp = ({ url, keyed }: Server): SetUp => ({
  client: 'Claude app',
  instructions: `In the settings, add a custom connector with this URL${keyed ? `, ${SIGN_IN}` : '.'}`,
  snippet: url,
});

const chatGpt = ({ url, keyed }: Server): SetUp => ({
  client: 'ChatGPT app',
  instructions: `In developer mode, create a connector with this URL and ${keyed ? `OAuth, ${SIGN_IN}` : 'no authentication.'}`,
  snippet: url,
});
