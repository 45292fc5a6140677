import { z } from 'zod';
import { knowledgeSettings } from '../knowledge/settings.ts';
import { mcpLimits, mcpSettings } from '../mcp/settings.ts';
import { retentionSettings } from '../operations/settings.ts';
import { duration } from './duration.ts';
import { rule } from './rules.ts';
import {
  channelId,
  count,
  modelName,
  name,
  PROVIDERS,
  personId,
  placeName,
  principal,
  secret,
  spaceId,
  webAddress,
} from './values.ts';

/** Errand's own tools, which a bot has only when they are listed. */
export const BUILT_IN_NAMES = [
  'current_user',
  'remaining_budget',
  'list_bots',
  'bot_statistics',
  'set_variable',
] as const;

export const serverName = name.refine(
  (text) => text !== 'errand',
  "choose another name; this one is for Errand's own tools",
);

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

export const serverSchema = z.strictObject({
  url: webAddress,
  enabled: z.boolean().default(true),
  /** Detected when it is left out. */
  protocol: z.enum(['mcp', 'rest-paths', 'rest-calls']).optional(),
  auth: auth.default({ type: 'none' }),
  timeout: duration.prefault('15s'),
  /** Where an answer drawn from a personal account is posted for all to see: everywhere, or in these channels. */
  shareResults: z
    .union([z.boolean(), z.array(channelId)], { error: 'write true, false or a list of channels' })
    .default(false),
});

/** Who may use a bot or a tool, and where. Left out, it is every member, everywhere. */
const audience = { who: z.array(principal).optional(), where: z.array(placeName).optional() };

/** Every field is optional, so that `server/tool` can override `server/*` field by field. */
const tool = z.strictObject({
  /** False leaves one tool out of `server/*`. */
  enabled: z.boolean().optional(),
  confirm: z.boolean().optional(),
  readOnly: z.boolean().optional(),
  /** Opens the tool to members of communities. */
  community: z.boolean().optional(),
  /** Allows it in channels that have guests or people from other companies. */
  withOutsiders: z.boolean().optional(),
  ...audience,
  guidance: z.string().optional(),
  status: z.string().max(200).optional(),
  timeout: duration.optional(),
  /** The first that matches decides. With none, `confirm` does. */
  rules: z.array(rule).optional(),
});

const bot = z.strictObject({
  enabled: z.boolean().default(true),
  description: z.string().optional(),
  /** `{{name}}` stands for a conversation variable. */
  instructions: z.string().default(''),
  /** The channels and spaces in which it answers instead of `main`. */
  channels: z.array(channelId).default([]),
  ...audience,
  model: modelName.optional(),
  fallbackModel: modelName.optional(),
  /** Its own keys and addresses, in place of the environment's. */
  providers: z
    .partialRecord(z.enum(PROVIDERS), z.strictObject({ url: webAddress.optional(), apiKey: secret.optional() }))
    .default({}),
  contextTokens: z.int().min(1000).default(100_000),
  maxSteps: z.int().min(1).max(100).default(12),
  approvalsExpireAfter: duration.prefault('24h'),
  tools: z.record(z.string().regex(/^[^/\s]+\/.+$/, 'write server/tool or server/*'), tool).default({}),
  builtIns: z.array(z.enum(BUILT_IN_NAMES)).default([]),
  /** The bots that it may hand a question to. */
  delegates: z.array(name).default([]),
  /** Whether people can have it do things on a schedule. */
  schedules: z.boolean().default(true),
  ...knowledgeSettings,
  mcp: mcpSettings,
  limits: z.strictObject({ tokensPerMonth: count.default(2_000_000_000), ...mcpLimits }).prefault({}),
});

const limits = z.strictObject({
  charactersPerMessage: count.default(50_000),
  messagesPerPersonPerDay: count.default(1000),
  toolCallsPerConversation: count.default(2000),
  toolCallsPerMonth: count.default(1_000_000),
  tokensPerMonth: count.default(5_000_000_000),
});

export const settingsSchema = z.strictObject({
  admins: z.array(personId).default([]),
  spaces: z.array(spaceId).default([]),
  communities: z.array(spaceId).default([]),
  groups: z.record(name, z.array(personId)).default({}),
  /** Each of a person's further accounts, and the first one, which stands for them all. */
  links: z.record(personId, personId).default({}),
  limits: limits.prefault({}),
  retention: retentionSettings,
  servers: z.record(serverName, serverSchema).default({}),
  bots: z.record(name, bot).default({}),
});

/** Settings as they are written, stored and exported: without defaults. */
export type SettingsDocument = z.input<typeof settingsSchema>;
/** Settings as the code reads them: with defaults, and durations in milliseconds. One object for each version. */
export type Settings = z.output<typeof settingsSchema>;
export type ServerSettings = z.output<typeof serverSchema>;
export type BotSettings = z.output<typeof bot>;
export type ToolSettings = z.output<typeof tool>;
export type Audience = Pick<BotSettings, 'who' | 'where'>;

/** What a bot is when no setting says otherwise. */
export const DEFAULT_BOT: BotSettings = bot.parse({});
