import type { Adapter, AdapterServices } from '../../src/channel/adapter.ts';
import { createClient } from './client.ts';
import { download } from './files.ts';
import { canShow } from './forms.ts';
import { createUpdateReader } from './handle.ts';
import { toNumber } from './ids.ts';
import { createLookUp } from './members.ts';
import { publishMenu } from './menu.ts';
import { startPolling } from './poll.ts';
import { createProgress, type Shown } from './progress.ts';
import { type Part, renderAnswer } from './render.ts';
import { createSender } from './send.ts';
import { readSettings } from './settings.ts';
import { createWebhook, registerWebhook } from './webhook.ts';

export async function connect(env: NodeJS.ProcessEnv, services: AdapterServices): Promise<Adapter<Part, Shown>> {
  const settings = readSettings(env);
  const { webhookSecret } = settings;
  const client = await createClient(settings, services);
  const lookUp = createLookUp(client);
  const read = createUpdateReader(client, lookUp);

  return {
    platform: 'telegram',
    async listen(host) {
      await publishMenu(client);
      if (!webhookSecret) return startPolling(client, read, host);
      await registerWebhook(client, webhookSecret, services.publicUrl);
      return { close: async () => {} };
    },
    webhook: webhookSecret ? createWebhook(webhookSecret, read) : undefined,
    lookUp,
    render: renderAnswer,
    ...createSender(client),
    directAddress: async (person) => ({ platform: 'telegram', chat: String(toNumber(person)), person }),
    channelAddress: async (channel) => ({ platform: 'telegram', chat: String(toNumber(channel)) }),
    progress: createProgress(client),
    canShow,
    download: (attachment, maxBytes) => download(client, attachment, maxBytes),
  };
}
