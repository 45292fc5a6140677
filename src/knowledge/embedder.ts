import type { EmbeddingModelV3 } from '@ai-sdk/provider';
import { openProvider } from '../agent/models.ts';
import type { Core } from '../core.ts';
import { explainFailure } from '../net/failure.ts';
import { UserError } from '../support/errors.ts';

export type Embed = (texts: string[], purpose: 'QUERY' | 'DOCUMENT', signal: AbortSignal) => Promise<number[][]>;

/** A failure that one of the texts may have caused. */
export class Rejected extends UserError {}

/** Ollama answers 500 to a text that its model cannot take. */
const REJECTIONS = [400, 413, 422, 500];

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
        const Failure = REJECTIONS.includes(error.statusCode) ? Rejected : UserError;
        throw new Failure(error.statusCode ? `${name} answered ${error.statusCode}.` : explainFailure(error));
      },
    );
    if (embeddings.length !== values.length) throw new UserError(`${name} did not embed every text.`);
    return embeddings;
  };
}

async function load({ env, outbound }: Parts, name: string): Promise<EmbeddingModelV3> {
  if (name.startsWith('anthropic:'))
    throw new UserError('Anthropic has no embedding model. Change ERRAND_EMBEDDING_MODEL.');
  const { provider, modelId } = await openProvider(env, outbound, name);
  return provider.embeddingModel(modelId);
}
