import { html } from 'hono/html';
import { z } from 'zod';
import { reveal } from '../approvals/arguments.ts';
import { markdownToHtml } from '../http/markdown.ts';
import { describePlace } from '../reports/conversations.ts';
import { type Exchange, openTranscript, type TranscriptAction } from '../reports/transcript.ts';
import { transcriptLink } from './conversations.ts';
import { parseQuery, turnNumber, type View, type Visit } from './visit.ts';
import { badge, json, more, statusBadge, time } from './widgets.ts';

const wanted = z.object({ id: z.string(), before: turnNumber.optional() });

export async function transcript(visit: Visit): Promise<View> {
  const { id, before } = parseQuery(wanted, visit);
  const { place, isPrivate, exchanges, earlier } = await openTranscript(
    visit.core.database,
    visit.viewer.id,
    id,
    before,
  );
  return {
    title: `Conversation in ${describePlace(place)}`,
    aside: html`<code class="quiet">${id}</code>`,
    body: html`
      ${isPrivate && html`<p class="notice warn">This conversation is private. The audit records that you opened it.</p>`}
      ${earlier && more(transcriptLink(id, earlier), 'Earlier messages')}
      ${exchanges.map(exchangeHtml)}`,
  };
}

function exchangeHtml({ at, speaker, isHandOff, text, attachments, status, bot, parts, problem }: Exchange) {
  const answer = parts.map((part) => ('markdown' in part ? markdownToHtml(part.markdown) : actionHtml(part)));
  return html`<article class="panel exchange ${isHandOff && 'hand-off'}">
    <header>
      <bdi>${speaker}</bdi> ${isHandOff && badge('hand-off')} ${status === 'overheard' && badge('not to the bot')}
      ${status === 'open' && badge('open', 'warn')} ${problem && badge('ended early', 'bad')} ${time(at)}
    </header>
    <p class="lines" dir="auto">${text}</p>
    ${attachments.map((name) => html`<small>Attached: ${name}</small>`)}
    ${answer.length > 0 && html`<div class="answer"><header>${bot ?? 'Errand'}</header>${answer}</div>`}
  </article>`;
}

const actionHtml = ({ title, arguments: given, outcome, decision, result }: TranscriptAction) =>
  html`<div class="action">
    <header><code>${reveal(title)}</code> ${statusBadge(outcome)}</header>
    ${json(given)}
    <small>${decision.join(' · ')}</small>
    ${result && html`<details><summary>Result</summary><pre>${result}</pre></details>`}
  </div>`;
