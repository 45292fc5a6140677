import type { Adapter, AdapterServices } from '../../src/channel/adapter.ts';
import { UserError } from '../../src/support/errors.ts';
import { renderCard } from './cards.ts';
import { isShutOut } from './channels.ts';
import { download, upload } from './files.ts';
import { canShow } from './forms.ts';
import { createGroups } from './groups.ts';
import { createDispatch } from './inbound.ts';
import { createOutsiders } from './outsiders.ts';
import { createPeople } from './people.ts';
import { toNeutralId, toSlackId } from './places.ts';
import { createProgress, type Shown } from './progress.ts';
import { type Post, renderAnswer } from './render.ts';
import { edit, post, removeRepeats } from './send.ts';
import { listen } from './socket.ts';
import { readThread } from './thread.ts';
import { checkAppToken, signIn } from './tokens.ts';
import { createWebhook } from './webhook.ts';

export async function connect(env: NodeJS.ProcessEnv, services: AdapterServices): Promise<Adapter<Post, Shown>> {
  const { SLACK_APP_TOKEN: appToken, SLACK_SIGNING_SECRET: signingSecret } = env;
  if (!appToken && !signingSecret) {
    throw new UserError(
      'Slack needs SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP): run `errand setup slack`.',
    );
  }
  const slack = await signIn(env, services);
  const people = createPeople(slack);
  const groups = createGroups(slack);
  const outsiders = createOutsiders(slack);
  const progress = createProgress(slack);
  const dispatch = createDispatch(slack, { people, groups, outsiders });

  return {
    platform: 'slack',
    homeSpace: toNeutralId(slack.bot.teamId),
    listen: appToken
      ? async (host) => {
          await checkAppToken(env, services);
          return listen(slack, appToken, (payload) => dispatch(payload, host));
        }
      : undefined,
    webhook: signingSecret ? createWebhook(slack, signingSecret, dispatch) : undefined,
    lookUp: people.lookUp,
    directAddress: people.directAddress,
    channelAddress: async (channel) => ({ platform: 'slack', chat: toSlackId(channel) }),
    groupsOf: groups.of,
    hasOutsiders: outsiders.areIn,
    isShutOut: (person, place) => isShutOut(slack, person, place),
    timeZoneOf: people.timeZoneOf,
    render: renderAnswer,
    async send(to, part, { replaces, ...attempt }) {
      await (replaces ? progress.replace(to, replaces, part, attempt) : post(slack, to, part, attempt));
    },
    sendCard: (to, card, attempt) => post(slack, to, renderCard(card), attempt),
    editCard: (to, posted, card) => edit(slack, to, posted, renderCard(card)),
    removeRepeats: (to, key) => removeRepeats(slack, to, key),
    sendFile: (to, file, { doubts }) => upload(slack, to, file, doubts),
    progress,
    canShow,
    readThread: (message) => readThread(slack, people, message),
    download: (attachment, maxBytes) => download(slack, attachment, maxBytes),
  };
}
