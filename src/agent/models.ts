import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { Environment } from '../settings/environment.ts';
import type { BotSettings, PROVIDERS } from '../settings/schema.ts';
import { UserError } from '../support/errors.ts';

export type Model = {
  /** `provider:model`. */
  name: string;
  /** The variable that holds its key, for saying what to mend. */
  keyVariable: string;
  api: LanguageModelV3;
  options?: LanguageModelV3CallOptions['providerOptions'];
};

export interface Models {
  /** The names of a bot's model and its fallback. Throws a `UserError` when it has no model. */
  namesFor(bot: BotSettings): string[];
  /** Throws a `UserError` when the model's key or address is missing. */
  load(name: string): Promise<Model>;
}

const NO_MODEL =
  'I have no model yet. Set `ERRAND_MODEL` and its key in `.env`, then restart me. Meanwhile, `/errand run TOOL` calls a tool.';

/** Providers' own SDKs take an address without the version, and the AI SDK wants it with. */
const versioned = (address: string | undefined, version: string) =>
  address && new URL(address).pathname === '/' ? new URL(version, address).href : address;

export function createModels(env: Environment, fetch: typeof globalThis.fetch): Models {
  function need(variable: keyof Environment, name: string, value = env[variable]): string {
    if (value) return String(value);
    throw new UserError(`I cannot use ${name} without \`${variable}\`. Set it in \`.env\`, then restart me.`);
  }

  async function compatible(name: string, id: string, baseURL: string, apiKey?: string) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    return createOpenAICompatible({ name, baseURL, apiKey, fetch, includeUsage: true })(id);
  }

  // Each library is loaded only if a bot uses it.
  const providers: Record<(typeof PROVIDERS)[number], (id: string, name: string) => Promise<Omit<Model, 'name'>>> = {
    async openai(id, name) {
      const settings = { apiKey: need('OPENAI_API_KEY', name), baseURL: versioned(env.OPENAI_BASE_URL, 'v1'), fetch };
      const api = (await import('@ai-sdk/openai')).createOpenAI(settings)(id);
      return { api, keyVariable: 'OPENAI_API_KEY', options: { openai: { store: false } } };
    },
    async anthropic(id, name) {
      const baseURL = versioned(env.ANTHROPIC_BASE_URL, 'v1');
      const settings = { apiKey: need('ANTHROPIC_API_KEY', name), baseURL, fetch };
      const api = (await import('@ai-sdk/anthropic')).createAnthropic(settings)(id);
      return { api, keyVariable: 'ANTHROPIC_API_KEY', options: { anthropic: { cacheControl: { type: 'ephemeral' } } } };
    },
    async google(id, name) {
      const apiKey = need('GEMINI_API_KEY', name, env.GEMINI_API_KEY ?? env.GOOGLE_GENERATIVE_AI_API_KEY);
      const settings = { apiKey, baseURL: versioned(env.GOOGLE_GEMINI_BASE_URL, 'v1beta'), fetch };
      const api = (await import('@ai-sdk/google')).createGoogleGenerativeAI(settings)(id);
      return { api, keyVariable: 'GEMINI_API_KEY' };
    },
    ollama: async (id) => ({
      api: await compatible('ollama', id, versioned(env.OLLAMA_BASE_URL, 'v1') ?? 'http://127.0.0.1:11434/v1'),
      keyVariable: 'OLLAMA_BASE_URL',
    }),
    'openai-compatible': async (id, name) => ({
      // Under this name the library sends Gemini's thought signatures back; other servers have none.
      api: await compatible('google', id, need('OPENAI_BASE_URL', name), env.OPENAI_API_KEY),
      keyVariable: 'OPENAI_API_KEY',
    }),
  };

  const loaded = new Map<string, Model>();
  return {
    namesFor({ model = env.ERRAND_MODEL, fallbackModel = env.ERRAND_FALLBACK_MODEL }) {
      if (!model) throw new UserError(NO_MODEL);
      return fallbackModel && fallbackModel !== model ? [model, fallbackModel] : [model];
    },
    async load(name) {
      const colon = name.indexOf(':');
      const create = providers[name.slice(0, colon) as keyof typeof providers];
      const model = loaded.get(name) ?? { name, ...(await create(name.slice(colon + 1), name)) };
      loaded.set(name, model);
      return model;
    },
  };
}
