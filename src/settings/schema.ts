import { z } from 'zod';
import { duration } from './duration.ts';

export const PROVIDERS = ['openai', 'anthropic', 'google', 'ollama', 'openai-compatible'] as const;

export const name = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,31}$/i, 'use up to 32 letters, digits, dashes and underscores, starting with a letter');

const serverName = name.refine((text) => text !== 'errand', "choose another name; this one is for Errand's own tools");

const platformId = (example: string) => z.string().regex(/^[a-z]+:\S+$/, `write platform:id, like ${example}`);
export const personId = platformId('slack:U0123ABC');
export const spaceId = platformId('discord:900100');

export const modelName = z
  .string()
  .regex(new RegExp(`^(${PROVIDERS.join('|')}):\\S+$`), `write provider:model, with one of ${PROVIDERS.join(', ')}`);

export const webAddress = z
  .url({ protocol: /^https?$/, error: 'write a full address, starting with https://', abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'take the user name and password out of it');

const secret = z.string().regex(/^[\x20-\x7e]+$/, 'give one line of plain characters');
const headerName = z.string().regex(/^[\w-]+$/, 'write a header name, like X-Api-Key');
/** Whether everyone uses one account on the server, or each person their own. */
const account = z.enum(['shared', 'personal']).default('shared');

const auth = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('none') }),
  z.strictObject({ type: z.literal('bearer'), token: secret.optional(), account }),
  z.strictObject({ type: z.literal('header'), name: headerName, value: secret.optional(), account }),
  z.strictObject({
    type: z.literal('oauth'),
    clientId: z.string().optional(),
    clientSecret: secret.optional(),
    scopes: z.array(z.string()).optional(),
    account,
  }),
]);

const server = z.strictObject({
  url: webAddress,
  /** Detected when it is left out. */
  protocol: z.enum(['mcp', 'rest-paths', 'rest-calls']).optional(),
  auth: auth.default({ type: 'none' }),
  timeout: duration.prefault('15s'),
});

/** Every field is optional, so that `server/tool` can override `server/*` field by field. */
const tool = z.strictObject({
  confirm: z.boolean().optional(),
  readOnly: z.boolean().optional(),
  /** Opens the tool to members of communities. */
  community: z.boolean().optional(),
  guidance: z.string().optional(),
  status: z.string().max(200).optional(),
  timeout: duration.optional(),
});

const bot = z.strictObject({
  description: z.string().optional(),
  instructions: z.string().default(''),
  model: modelName.optional(),
  fallbackModel: modelName.optional(),
  contextTokens: z.int().min(1000).default(100_000),
  maxSteps: z.int().min(1).max(100).default(12),
  approvalsExpireAfter: duration.prefault('24h'),
  tools: z.record(z.string().regex(/^[^/\s]+\/.+$/, 'write server/tool or server/*'), tool).default({}),
});

export const settingsSchema = z.strictObject({
  admins: z.array(personId).default([]),
  spaces: z.array(spaceId).default([]),
  communities: z.array(spaceId).default([]),
  servers: z.record(serverName, server).default({}),
  bots: z.record(name, bot).default({}),
});

/** Settings as they are written, stored and exported: without defaults. */
export type SettingsDocument = z.input<typeof settingsSchema>;
/** Settings as the code reads them: with defaults, and durations in milliseconds. One object for each version. */
export type Settings = z.output<typeof settingsSchema>;
export type ServerSettings = z.output<typeof server>;
export type BotSettings = z.output<typeof bot>;
export type ToolSettings = z.output<typeof tool>;

/** What a bot is when no setting says otherwise. */
export const DEFAULT_BOT: BotSettings = bot.parse({});
