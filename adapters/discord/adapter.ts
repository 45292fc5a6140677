import { type APIUser, Routes } from 'discord.js';
import type { Adapter, AdapterServices } from '../../src/channel/adapter.ts';
import { type Part, renderAnswer } from './answer.ts';
import { checkToken, createApi, credentialsFrom } from './api.ts';
import { download, readThread } from './context.ts';
import { listen } from './gateway.ts';
import { fitsModal } from './modal.ts';
import { createPeople } from './people.ts';
import { isShutOut } from './permissions.ts';
import { toSnowflake } from './place.ts';
import { createPosts } from './posts.ts';
import { createProgress, type Shown } from './progress.ts';
import { createSending } from './send.ts';

export async function connectDiscord(env: NodeJS.ProcessEnv, services: AdapterServices): Promise<Adapter<Part, Shown>> {
  const credentials = credentialsFrom(env, services);
  const api = createApi(credentials);
  const { id: botId } = await checkToken(api.get<APIUser>(Routes.user()));
  const posts = createPosts(api, botId);
  const { noteMember, ...people } = createPeople(api);
  const progress = createProgress(posts);

  return {
    platform: 'discord',
    listen: (host) => listen({ credentials, api, botId, host, noteMember, log: services.log }),
    ...people,
    channelAddress: async (channel) => ({ platform: 'discord', chat: toSnowflake(channel) }),
    isShutOut: (person, place) => isShutOut(api, person, place),
    render: renderAnswer,
    ...createSending(posts, progress),
    progress,
    canShow: fitsModal,
    readThread: (message) => readThread(api, botId, message),
    download: (attachment, maxBytes) => download(api, services.fetch, attachment, maxBytes),
  };
}
