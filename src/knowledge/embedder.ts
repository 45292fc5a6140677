import type { EmbeddingModelV3 } from '@ai-sdk/provider';
import type { Core } from '../core.ts';
import { explainFailure } from '../net/failure.ts';
import { UserError } from '../support/errors.ts';

export type Embed = (texts: string[], purpose: 'QUERY' | 'DOCUMENT', signal: AbortSignal) => Promise<number[][]>;

type Parts = Pick<Core, 'env' | 'outbound'>;

/** Embeds with `provider:model`. Its errors never quote the provider, whose words may hold the key. */
export function createEmbedder(parts: Parts, name: string): Embed {
  let loading: Promise<EmbeddingModelV3> | undefined;
  return async (values, purpose, abortSignal) => {
    loading ??= load(parts, name);
    const model = await loading;
    const providerOptions = { google: { taskType: `RETRIEVAL_${purpose}` } };
    const { embeddings } = await Promise.resolve(model.doEmbed({ values, abortSignal, providerOptions })).catch(
      (error) => {
        throw new UserError(error.statusCode ? `${name} answered ${error.statusCode}.` : explainFailure(error));
      },
    );
    if (embeddings.length !== values.length) throw new UserError(`${name} did not embed every text.`);
    return embeddings;
  };
}

const versioned = (address: string | undefined, version: string) =>
  address && new URL(address).pathname === '/' ? new URL(version, address).href : address;

async function load({ env, outbound: { trusted: fetch } }: Parts, name: string): Promise<EmbeddingModelV3> {
  const [provider = '', id = ''] = name.split(/:(.*)/);
  if (provider === 'openai') {
    const settings = { apiKey: env.OPENAI_API_KEY, baseURL: versioned(env.OPENAI_BASE_URL, 'v1'), fetch };
    return (await import('@ai-sdk/openai')).createOpenAI(settings).embeddingModel(id);
  }
  if (provider === 'google') {
    const apiKey = env.GEMINI_API_KEY ?? env.GOOGLE_GENERATIVE_AI_API_KEY;
    const settings = { apiKey, baseURL: versioned(env.GOOGLE_GEMINI_BASE_URL, 'v1beta'), fetch };
    return (await import('@ai-sdk/google')).createGoogleGenerativeAI(settings).embeddingModel(id);
  }
  if (provider === 'anthropic') throw new UserError('Anthropic has no embedding model. Change ERRAND_EMBEDDING_MODEL.');
  const { baseURL, apiKey } =
    provider === 'ollama'
      ? { baseURL: versioned(env.OLLAMA_BASE_URL, 'v1') ?? 'http://127.0.0.1:11434/v1' }
      : { baseURL: env.OPENAI_BASE_URL, apiKey: env.OPENAI_API_KEY };
  if (!baseURL) throw new UserError(`Set OPENAI_BASE_URL to use ${name}.`);
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return createOpenAICompatible({ name: provider, baseURL, apiKey, fetch }).embeddingModel(id);
}
