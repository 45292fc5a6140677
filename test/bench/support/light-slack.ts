// A Slack that checks nothing, because the strict fake would use more CPU than the bots that it measures.
import { createHmac } from 'node:crypto';
import { Agent, request } from 'node:http';

const TEAM = 'T0BENCH';
const CHANNEL = 'C0BENCH';
const BOT = { user: 'U0BOT', bot_id: 'B0BOT' };
const SIGNING_SECRET = 'bench-signing-secret';

const parsed = (field) => (typeof field === 'string' ? JSON.parse(field) : field);
const streamedText = ({ markdown_text = '', chunks = [] }) =>
  parsed(chunks).reduce((text, chunk) => text + (chunk.text ?? ''), markdown_text);

/** `onShown` gets a message of the bot's each time that it changes. */
export function createLightSlack(onShown) {
  // Idle connections are dropped here before the bot drops them, which could cross with a request.
  const agent = new Agent({ keepAlive: true, timeout: 2000 });
  const messages = new Map();
  const threads = new Map();
  let lastMicros = 0;

  function add(fields) {
    lastMicros = Math.max(lastMicros + 1, Date.now() * 1000);
    const ts = String(lastMicros).replace(/\d{6}$/, '.$&');
    const message = { type: 'message', ts, text: '', ...fields };
    messages.set(ts, message);
    const root = message.thread_ts ?? ts;
    if (!threads.has(root)) threads.set(root, []);
    threads.get(root).push(message);
    return message;
  }

  function show(message, text, { blocks = message.blocks, metadata = message.metadata }) {
    onShown(Object.assign(message, { text, blocks: parsed(blocks), metadata: parsed(metadata) }));
    return { channel: CHANNEL, ts: message.ts };
  }
  const write = (message, args) => show(message, args.markdown_text ?? args.text ?? '', args);
  const append = (message, args) => show(message, message.text + streamedText(args), args);

  const methods = {
    'auth.test': () => ({ user_id: BOT.user, bot_id: BOT.bot_id, team_id: TEAM }),
    'users.info': ({ user }) => ({ user: { id: user, team_id: TEAM, real_name: `Person ${user}`, profile: {} } }),
    'users.list': () => ({ members: [] }),
    'conversations.info': () => ({ channel: { id: CHANNEL, name: 'support', is_channel: true, is_member: true } }),
    'conversations.members': () => ({ members: [] }),
    'conversations.replies': ({ ts }) => ({ messages: threads.get(ts) ?? [] }),
    'chat.postMessage': (args) => write(add({ ...BOT, thread_ts: args.thread_ts }), args),
    'chat.update': (args) => write(messages.get(args.ts), args),
    'chat.startStream': (args) => append(add({ ...BOT, thread_ts: args.thread_ts }), args),
    'chat.appendStream': (args) => append(messages.get(args.ts), args),
    'chat.stopStream': (args) => append(messages.get(args.ts), args),
  };

  /** Resolves once the bot has acknowledged it. */
  function deliver(botUrl, payload) {
    const body = JSON.stringify(payload);
    const timestamp = Math.floor(Date.now() / 1000);
    const signature = createHmac('sha256', SIGNING_SECRET).update(`v0:${timestamp}:${body}`).digest('hex');
    const headers = {
      'content-type': 'application/json',
      'x-slack-request-timestamp': timestamp,
      'x-slack-signature': `v0=${signature}`,
    };
    return new Promise((resolve, reject) =>
      request(`${botUrl}/slack/events`, { method: 'POST', agent, headers })
        .on('response', (response) =>
          response.resume().statusCode === 200
            ? resolve()
            : reject(new Error(`The bot answered ${response.statusCode}`)),
        )
        .on('error', reject)
        .end(body),
    );
  }

  return {
    env: { SLACK_BOT_TOKEN: 'xoxb-bench', SLACK_SIGNING_SECRET: SIGNING_SECRET },
    call: (method, args) => ({ ok: true, ...methods[method]?.(args) }),
    mention(botUrl, user, words, thread_ts) {
      const message = add({ user, thread_ts, text: `<@${BOT.user}> ${words}` });
      const acknowledged = deliver(botUrl, {
        type: 'event_callback',
        team_id: TEAM,
        event_id: `Ev${message.ts}`,
        authorizations: [{ team_id: TEAM, user_id: BOT.user, is_bot: true }],
        event: { ...message, type: 'app_mention', team: TEAM, channel: CHANNEL, event_ts: message.ts },
      });
      return { thread: thread_ts ?? message.ts, acknowledged };
    },
    close: () => agent.destroy(),
  };
}
