import { z } from 'zod';
import type { Reply } from '../../src/channel/content.ts';
import type { Host, Interaction } from '../../src/channel/host.ts';
import type { Slack } from './client.ts';
import { submittedValues } from './forms.ts';
import { toCommandText } from './mrkdwn.ts';
import type { People } from './people.ts';
import { isDirect, toNeutralId, toPlace } from './places.ts';
import { type Asker, origin, replyPrivately } from './reply.ts';

/** Slack allows three seconds, the network's share included. */
const ACK_WITHIN_MS = 2000;
const FAILED: Reply = { markdown: 'That did not go through. Please try again.' };

const user = z.object({ id: z.string() });
const click = z.object({
  type: z.literal('block_actions'),
  user,
  trigger_id: z.string(),
  response_url: z.string().optional(),
  container: z.object({ channel_id: z.string(), thread_ts: z.string().optional() }),
  message: z.object({ thread_ts: z.string().optional() }).optional(),
  // A link button has no value, and needs only the acknowledgement.
  actions: z.tuple([z.object({ value: z.string() })]),
});
const submission = z.object({
  type: z.literal('view_submission'),
  user,
  view: z.object({
    callback_id: z.string(),
    private_metadata: z.string(),
    state: z.object({ values: submittedValues }),
  }),
});
const command = z.object({
  type: z.undefined().optional(),
  command: z.string(),
  text: z.string().default(''),
  user_id: z.string(),
  channel_id: z.string(),
  trigger_id: z.string(),
  response_url: z.string(),
});
const interaction = z.union([click, submission, command]);

type Request = { asker: Asker; ask(by: Interaction): Promise<Reply> };

/** Resolves when the reply is out or time is up, whichever is first. A slow reply still follows. */
export async function interact(slack: Slack, people: People, payload: unknown, host: Host): Promise<void> {
  const { data } = interaction.safeParse(payload);
  if (!data) return;
  const { asker, ask } = toRequest(data, host);
  const person = { id: toNeutralId(asker.user) };
  // A command can be typed in a DM between two people, where the bot could never post.
  const useOwnDm = 'command' in data && isDirect(asker.chat);
  let acknowledged = false;

  async function answer() {
    const spot = useOwnDm ? await people.directAddress(person.id) : asker;
    return ask({ person, place: toPlace(slack.bot, asker.user, spot) });
  }
  async function respond() {
    const reply = await answer().catch((error: unknown) => {
      if (!acknowledged) throw error;
      slack.log.error({ error }, 'A Slack interaction failed after it was acknowledged');
      return FAILED;
    });
    await replyPrivately(slack, people, asker, reply).catch((error: unknown) =>
      slack.log.warn({ error }, 'A private reply did not reach Slack'),
    );
  }

  await new Promise<void>((resolve, reject) => {
    const deadline = setTimeout(() => {
      acknowledged = true;
      resolve();
    }, ACK_WITHIN_MS);
    respond()
      .finally(() => clearTimeout(deadline))
      .then(resolve, reject);
  });
}

function toRequest(data: z.infer<typeof interaction>, host: Host): Request {
  if (data.type === 'view_submission') {
    const { callback_id: action, private_metadata, state } = data.view;
    return {
      asker: { ...origin.parse(JSON.parse(private_metadata)), user: data.user.id },
      ask: (by) => host.submit({ ...by, action, values: state.values }),
    };
  }
  const { trigger_id: trigger, response_url: responseUrl } = data;
  if (data.type === 'block_actions') {
    const thread = data.message?.thread_ts ?? data.container.thread_ts;
    return {
      asker: { user: data.user.id, chat: data.container.channel_id, thread, trigger, responseUrl },
      ask: (by) => host.click({ ...by, action: data.actions[0].value }),
    };
  }
  return {
    asker: { user: data.user_id, chat: data.channel_id, trigger, responseUrl },
    ask: (by) => host.command({ ...by, id: toNeutralId(trigger), text: toCommandText(data.text) }),
  };
}
