import { isValidSlackRequest } from '@slack/bolt';
import type { Adapter, WebhookRequest } from '../../src/channel/adapter.ts';
import { isObject } from '../../src/support/json.ts';
import type { Slack } from './client.ts';
import type { Dispatch } from './inbound.ts';

export const WEBHOOK_PATH = '/slack/events';

export function createWebhook({ log }: Slack, signingSecret: string, dispatch: Dispatch): Adapter['webhook'] {
  let warned = false;
  return {
    path: WEBHOOK_PATH,
    async handle(request, host) {
      if (!isSigned(request, signingSecret)) {
        if (!warned)
          log.warn(`A request to ${WEBHOOK_PATH} was not signed right: check SLACK_SIGNING_SECRET and the clock`);
        warned = true;
        return { status: 401 };
      }
      const payload = readPayload(request);
      if (!isObject(payload)) return { status: 400 };
      if (payload.type === 'url_verification') return { status: 200, json: { challenge: payload.challenge } };
      try {
        await dispatch(payload, host);
        return { status: 200 };
      } catch (error) {
        log.error({ error }, 'A Slack event was left unacknowledged');
        return { status: 503 };
      }
    },
  };
}

const isSigned = (request: WebhookRequest, signingSecret: string): boolean =>
  isValidSlackRequest({
    signingSecret,
    body: request.body,
    headers: {
      'x-slack-signature': request.header('x-slack-signature') ?? '',
      'x-slack-request-timestamp': Number(request.header('x-slack-request-timestamp')),
    },
  });

/** Events are JSON, commands are forms, and clicks and submissions are JSON inside a form. */
function readPayload(request: WebhookRequest): unknown {
  try {
    if (!request.header('content-type')?.includes('urlencoded')) return JSON.parse(request.body);
    const form = Object.fromEntries(new URLSearchParams(request.body));
    return form.payload ? JSON.parse(form.payload) : form;
  } catch {
    return undefined;
  }
}
