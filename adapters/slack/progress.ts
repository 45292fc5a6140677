// Progress is the agent status and one message. That message is a stream while it can be, and is otherwise edited.
import type { Attempt, Display, OnScreen } from '../../src/channel/adapter.ts';
import type { Answer } from '../../src/channel/content.ts';
import type { Address } from '../../src/channel/message.ts';
import { ignoreRefusal, RateLimited, Refused, Unconfirmed } from '../../src/channel/send-error.ts';
import { cut } from '../../src/support/text.ts';
import type { Slack } from './client.ts';
import type { SlackMessage } from './contents.ts';
import { isRefusal } from './errors.ts';
import { mayHoldLink } from './links.ts';
import { type Post, renderProgress } from './render.ts';
import { edit, post, remove } from './send.ts';
import { createStatusReset, setStatus } from './status.ts';
import { advance, canStream, complete, emptyStream, type Streamed, startStream, stopStream } from './stream.ts';
import { findOwnPost, keyOf } from './thread.ts';

/** A workspace gets about 100 appends and 50 edits a minute. */
const STREAM_INTERVAL_MS = 1000;
const EDIT_INTERVAL_MS = 2000;
/** Lets a quiet stream be closed before Slack ends it. */
const REFRESH_MS = 30_000;
/** About what one message shows. Nothing past it is read, so an update costs no more as the answer grows. */
const SHOWN_CHARS = 11_000;
const FEATURE_RECHECK_MS = 10 * 60_000;
/** An app that is not declared an agent is `not_authorized`. */
const FEATURE_OFF = ['not_authorized', 'feature_disabled', 'missing_scope', 'unknown_method'];
/** How far a stream's timestamp can be from the moment that it was asked for, clock skew included. */
const OPENING_WINDOW_MS = 30_000;

export type Shown = {
  key: string;
  /** The agent status may be on. */
  status: boolean;
  /** Set before the message is asked for, since a crash can come before its `ts` is known. */
  openingAt?: number;
  ts?: string;
  /** While the message is an open stream. */
  streamed?: Streamed;
  /** Once it is not: the answer that it shows, as JSON. */
  edited?: string;
  /** The person pressed Stop, or the message can no longer be changed. */
  ended?: boolean;
};

/** Remembers that Slack will not offer something for a while, which saves asking on every turn. */
function optionalFeature() {
  let offUntil = 0;
  return {
    isOn: () => Date.now() >= offUntil,
    noteFailure(error: unknown) {
      if (error instanceof RateLimited) offUntil = Date.now() + error.retryAfterMs;
      if (isRefusal(error, ...FEATURE_OFF)) offUntil = Date.now() + FEATURE_RECHECK_MS;
    },
  };
}

function unlessRateLimited(error: unknown): undefined {
  if (!(error instanceof RateLimited)) throw error;
}

/** A limit on these calls is no reason to hold back the channel's other messages. */
function limitOnlyProgress(error: unknown): never {
  throw error instanceof RateLimited ? new RateLimited(error.retryAfterMs, 'progress') : error;
}

export function createProgress(slack: Slack) {
  const statuses = optionalFeature();
  const streams = optionalFeature();
  const resetStatus = createStatusReset(slack);

  /** False if the status is surely as it was. */
  const showStatus = async (to: Address) =>
    statuses.isOn() &&
    setStatus(slack, to, 'processing').then(
      () => true,
      (error: unknown) => {
        statuses.noteFailure(error);
        return error instanceof Unconfirmed;
      },
    );

  async function show(to: Address, soFar: Answer, display: Display<Shown>): Promise<Shown> {
    const { key, onScreen, remember, checkLease } = display;
    let shown = onScreen ? await recover(to, onScreen) : { key, status: Boolean(to.thread) && statuses.isOn() };
    if (shown.status && (!onScreen || onScreen.stale)) {
      await remember(shown);
      shown = { ...shown, status: (await showStatus(to)) || Boolean(onScreen) };
    }
    if (shown.ended) return shown;
    if (shown.ts) return update(to, soFar, shown, shown.ts, checkLease);
    if (!soFar.markdown.trim() && soFar.tasks.length === 0) return shown;

    const first = streams.isOn() && canStream(to) ? advance(emptyStream(), soFar) : undefined;
    if (first?.chunks.length === 0) return shown;
    shown = { ...shown, status: shown.status || Boolean(first), openingAt: Date.now() };
    await remember(shown);
    shown = { ...shown, ...(await open(to, soFar, shown.key, first)) };
    await remember(shown, { isNew: true });
    return shown;
  }

  async function open(to: Address, soFar: Answer, key: string, first: ReturnType<typeof advance>) {
    try {
      if (first) return { ts: await startStream(slack, to, first.chunks), streamed: first.streamed };
    } catch (error) {
      if (!(error instanceof Refused || error instanceof RateLimited)) throw error;
      streams.noteFailure(error);
    }
    return { ts: await post(slack, to, renderProgress(soFar), { key, doubts: 0 }), edited: JSON.stringify(soFar) };
  }

  async function update(
    to: Address,
    soFar: Answer,
    { streamed, ...shown }: Shown,
    ts: string,
    checkLease: () => void,
  ): Promise<Shown> {
    if (streamed) {
      const next = advance(streamed, soFar);
      try {
        if (next?.chunks.length) await slack.web.chat.appendStream({ channel: to.chat, ts, chunks: next.chunks });
        if (next) return { ...shown, streamed: next.streamed };
      } catch (error) {
        if (isRefusal(error, 'stopped_by_user')) return { ...shown, ended: true };
        if (!(error instanceof Refused)) throw error;
      }
      checkLease();
      if (await stopStream(slack, to, ts)) await showStatus(to);
    }
    const edited = JSON.stringify(soFar);
    if (edited === shown.edited) return shown;
    checkLease();
    return (await tryEdit(to, ts, renderProgress(soFar), shown.key)) ? { ...shown, edited } : { ...shown, ended: true };
  }

  async function tryEdit(to: Address, ts: string, message: Post, key: string): Promise<boolean | undefined> {
    return edit(slack, to, ts, message, key).then(() => true, ignoreRefusal);
  }

  /** Turns a stale note into a true one: the message is found, is no longer streaming, and holds nobody knows what. */
  async function recover(to: Address, { shown, stale }: OnScreen<Shown>): Promise<Shown> {
    if (!stale) return shown;
    const { key, status, openingAt } = shown;
    // Of the bot's messages, only streams and files have no key.
    const isIt = (message: SlackMessage) =>
      keyOf(message) === key ||
      (!keyOf(message) && !message.files && Math.abs(Number(message.ts) * 1000 - (openingAt ?? 0)) < OPENING_WINDOW_MS);
    const ts = shown.ts ?? (openingAt ? await findOwnPost(slack, to, isIt) : undefined);
    if (ts && !shown.edited) await stopStream(slack, to, ts);
    return { key, status, ts };
  }

  /** Closes the message, lets `last` deal with it, and ends the status. */
  async function finish(to: Address, onScreen: OnScreen<Shown>, last: (ts?: string) => Promise<void>) {
    const { key, status, ts, streamed } = await recover(to, onScreen);
    const stopped = ts && streamed && (await stopStream(slack, to, ts));
    await last(ts);
    if (status && !stopped) await resetStatus(to, key).catch(limitOnlyProgress);
  }

  /** The usual end, in one call: the stream takes the rest of the answer as it stops. */
  async function completeStream(to: Address, { shown, stale }: OnScreen<Shown>, part: Post, key: string) {
    const chunks = !stale && shown.streamed && complete(shown.streamed, part);
    return chunks && shown.ts && stopStream(slack, to, shown.ts, { chunks, key });
  }

  /** Turns the message into the answer. Where that cannot be done, or not safely, a new post takes its place. */
  async function replace(to: Address, onScreen: OnScreen<Shown>, part: Post, { key, doubts }: Attempt) {
    const inPlace = !mayHoldLink(part);
    if (inPlace && (await completeStream(to, onScreen, part, key))) return;
    await finish(to, onScreen, async (ts) => {
      if (ts && inPlace && (await tryEdit(to, ts, part, key).catch(unlessRateLimited))) return;
      if (ts) await remove(slack, to, ts);
      // An attempt that failed only at the status has posted, though it counts as no doubt.
      await post(slack, to, part, { key, doubts: doubts + Number(onScreen.stale) });
    });
  }

  return {
    intervalMs: (to: Address) => (streams.isOn() && canStream(to) ? STREAM_INTERVAL_MS : EDIT_INTERVAL_MS),
    refreshMs: () => REFRESH_MS,
    show: (to: Address, { markdown, tasks }: Answer, display: Display<Shown>) =>
      show(to, { markdown: cut(markdown, SHOWN_CHARS), tasks }, display).catch(limitOnlyProgress),
    clear: (to: Address, onScreen: OnScreen<Shown>) =>
      finish(to, onScreen, async (ts) => {
        if (ts) await remove(slack, to, ts);
      }),
    replace,
  };
}
