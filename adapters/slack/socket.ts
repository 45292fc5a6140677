import { SocketModeReceiver } from '@slack/bolt';
import { UserError } from '../../src/support/errors.ts';
import { backOffMs, pause } from '../../src/support/time.ts';
import { boltLogger, clientOptions, type Slack } from './client.ts';

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;

type Envelope = { body: unknown; ack(): Promise<void> };

export async function listen(slack: Slack, appToken: string, dispatch: (payload: unknown) => Promise<void>) {
  const { log, web } = slack;
  const { client } = new SocketModeReceiver({
    appToken,
    logger: boltLogger(log),
    installerOptions: { clientOptions: clientOptions(web.slackApiUrl, slack) },
    // The client's own reconnection ends in an unhandled rejection when Slack cannot be reached.
    autoReconnectEnabled: false,
  });
  const closing = new AbortController();
  const { signal } = closing;

  client.on('slack_event', ({ body, ack }: Envelope) => {
    dispatch(body)
      .then(() => ack())
      .catch((error: unknown) => log.error({ error }, 'A Slack event was left unacknowledged'));
  });

  async function connect() {
    await client.start();
    client.once('disconnected', () => void reconnect());
  }
  async function reconnect() {
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        return await connect();
      } catch (error) {
        if (!signal.aborted) log.warn({ error }, 'Could not reconnect to Slack');
        await pause(backOffMs(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS), signal);
      }
    }
  }

  await connect().catch(() => {
    throw new UserError("Slack's socket could not be opened: check that this network lets WebSockets out.");
  });
  return {
    async close() {
      closing.abort();
      await client.disconnect();
    },
  };
}
