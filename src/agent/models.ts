import type { LanguageModelV3, LanguageModelV3CallOptions, ProviderV3 } from '@ai-sdk/provider';
import { gathering, type Outbound } from '../net/outbound.ts';
import type { Environment } from '../settings/environment.ts';
import type { BotSettings } from '../settings/schema.ts';
import type { PROVIDERS } from '../settings/values.ts';
import { UserError } from '../support/errors.ts';

export type Model = {
  /** `provider:model`. */
  name: string;
  /** Where its key is set, for saying what to mend. */
  keySetting: string;
  api: LanguageModelV3;
  options?: LanguageModelV3CallOptions['providerOptions'];
  /** For a provider that caches only up to the messages that carry this. */
  cacheMark?: Model['options'];
};

/** The bot has no model, or no key or address for it. */
export class NoModel extends UserError {}

export interface Models {
  /** The names of a bot's model and its fallback. Throws `NoModel`. */
  namesFor(bot: BotSettings): string[];
  /** Throws `NoModel`. */
  load(name: string, bot: BotSettings): Promise<Model>;
}

type Provider = {
  keyVariables: (keyof Environment)[];
  urlVariable: keyof Environment;
  needs?: 'key' | 'url';
  /** Providers' own SDKs take an address without this, and the AI SDK wants it with. */
  version: string;
  options?: Model['options'];
  cacheMark?: Model['cacheMark'];
  /** Each library is loaded only if a bot uses it. */
  create(access: { apiKey?: string; baseURL?: string; fetch: typeof fetch }): Promise<ProviderV3>;
};

const compatible =
  (name: string, usualUrl = ''): Provider['create'] =>
  async ({ baseURL = usualUrl, ...access }) =>
    (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({
      ...access,
      name,
      baseURL,
      includeUsage: true,
    });

const ANTHROPIC_CACHE = { anthropic: { cacheControl: { type: 'ephemeral' } } };

const KNOWN: Record<(typeof PROVIDERS)[number], Provider> = {
  openai: {
    keyVariables: ['OPENAI_API_KEY'],
    urlVariable: 'OPENAI_BASE_URL',
    needs: 'key',
    version: 'v1',
    options: { openai: { store: false } },
    create: async ({ baseURL = 'https://api.openai.com/v1', ...access }) =>
      (await import('@ai-sdk/openai')).createOpenAI({ ...access, baseURL }),
  },
  anthropic: {
    keyVariables: ['ANTHROPIC_API_KEY'],
    urlVariable: 'ANTHROPIC_BASE_URL',
    needs: 'key',
    version: 'v1',
    // On the request it marks the prompt's end, which the turn's next step starts with.
    options: ANTHROPIC_CACHE,
    cacheMark: ANTHROPIC_CACHE,
    create: async (access) => (await import('@ai-sdk/anthropic')).createAnthropic(access),
  },
  google: {
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    needs: 'key',
    version: 'v1beta',
    create: async (access) => (await import('@ai-sdk/google')).createGoogleGenerativeAI(access),
  },
  ollama: {
    keyVariables: [],
    urlVariable: 'OLLAMA_BASE_URL',
    version: 'v1',
    create: compatible('ollama', 'http://127.0.0.1:11434/v1'),
  },
  'openai-compatible': {
    keyVariables: ['OPENAI_API_KEY'],
    urlVariable: 'OPENAI_BASE_URL',
    needs: 'url',
    version: 'v1',
    // Under this name the library sends Gemini's thought signatures back. Other servers have none.
    create: compatible('google'),
  },
};

/** A model sends a word at a time, far more often than a chat is updated, and each costs a trip through its library. */
const GATHER_MS = 100;

const NO_MODEL =
  'I have no model yet. Set `ERRAND_MODEL` and its key in `.env` and restart me, or use `/errand bot set`. ' +
  'Meanwhile, `/errand run TOOL` calls a tool.';

/** The provider of `provider:model`, at the environment's key and address unless a bot has its own. Throws `NoModel`. */
export async function openProvider(
  env: Environment,
  outbound: Outbound,
  name: string,
  providers: BotSettings['providers'] = {},
) {
  const providerName = name.slice(0, name.indexOf(':')) as keyof typeof KNOWN;
  const { keyVariables, urlVariable, needs, version, options, cacheMark, create } = KNOWN[providerName];
  const own = providers[providerName] ?? {};
  // The environment's key goes only to the environment's address, and a bot's own address is checked like any user's.
  const apiKey =
    own.apiKey ?? (own.url ? undefined : (keyVariables.map((variable) => env[variable]).find(Boolean) as string));
  const url = own.url ?? (env[urlVariable] as string | undefined);
  const keySetting = own.apiKey || own.url ? '/errand bot key' : (keyVariables[0] ?? urlVariable);
  if (needs === 'key' && !apiKey)
    throw new NoModel(`I have no key for ${name}. An admin can set it with \`${keySetting}\`.`);
  if (needs === 'url' && !url)
    throw new NoModel(`I have no address for ${name}. An admin can set it with \`${urlVariable}\`.`);

  const baseURL = url && new URL(url).pathname === '/' ? new URL(version, url).href : url;
  const fetch = gathering(own.url ? outbound.guarded : outbound.trusted, GATHER_MS);
  const provider = await create({ apiKey, baseURL, fetch });
  return { provider, modelId: name.slice(providerName.length + 1), keySetting, options, cacheMark };
}

export function createModels(env: Environment, outbound: Outbound): Models {
  async function open(name: string, bot: BotSettings): Promise<Model> {
    const { provider, modelId, ...traits } = await openProvider(env, outbound, name, bot.providers);
    return { name, ...traits, api: provider.languageModel(modelId) };
  }

  const loaded = new WeakMap<BotSettings, Map<string, Model>>();
  return {
    namesFor({ model = env.ERRAND_MODEL, fallbackModel = env.ERRAND_FALLBACK_MODEL }) {
      if (!model) throw new NoModel(NO_MODEL);
      return fallbackModel && fallbackModel !== model ? [model, fallbackModel] : [model];
    },
    async load(name, bot) {
      const models = loaded.get(bot) ?? new Map<string, Model>();
      const model = models.get(name) ?? (await open(name, bot));
      loaded.set(bot, models.set(name, model));
      return model;
    },
  };
}
