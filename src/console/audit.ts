import { Readable } from 'node:stream';
import { html } from 'hono/html';
import { z } from 'zod';
import { reveal } from '../approvals/arguments.ts';
import { type AuditRecord, auditFilter, readAudit } from '../reports/audit.ts';
import { describeDecision } from '../reports/decision.ts';
import { exportAudit, exportFormat, MEDIA_TYPES } from '../reports/export.ts';
import { transcriptLink } from './conversations.ts';
import { linkTo, parseQuery, type View, type Visit } from './visit.ts';
import { badge, empty, filters, json, more, person, statusBadge, table, time } from './widgets.ts';

const PER_PAGE = 50;

const pageQuery = auditFilter.extend({ at: z.coerce.date().optional(), id: z.string().default('') });

export async function audit(visit: Visit): Promise<View> {
  const { at, id, ...filter } = parseQuery(pageQuery, visit);
  const found = await readAudit(visit.core, filter, PER_PAGE + 1, at && { at, id });
  const shown = found.slice(0, PER_PAGE);
  const last = shown.at(-1);
  const download = (format: string, label: string) =>
    html`<a class="button secondary" href="${linkTo('audit/export', { ...filter, format })}">${label}</a>`;
  return {
    title: 'Audit',
    aside: html`<div class="buttons">${download('csv', 'Export CSV')}${download('jsonl', 'Export JSON Lines')}</div>`,
    body: html`
      ${filters(visit, {
        person: { label: 'Person', example: 'slack:U0123' },
        bot: { label: 'Bot', example: 'main' },
        tool: { label: 'Tool', example: 'server/*' },
        outcome: { label: 'Outcome', options: auditFilter.shape.outcome.unwrap().options },
        kind: { label: 'Kind', options: auditFilter.shape.kind.unwrap().options },
        since: { label: 'From', type: 'date' },
        until: { label: 'To', type: 'date' },
      })}
      <div class="panel">${last ? table(shown, COLUMNS) : empty('No record matches.')}</div>
      ${found.length > PER_PAGE && more(linkTo('audit', { ...filter, at: last?.at.toISOString(), id: last?.id }), 'Older records')}`,
  };
}

const COLUMNS = {
  When: ({ at, conversation, bot, channel }: AuditRecord) =>
    html`${conversation ? html`<a href="${transcriptLink(conversation)}">${time(at)}</a>` : time(at)}<small>${bot && `${bot} in ${channel}`}</small>`,
  Who: (record: AuditRecord) => person(record.person, record.personName),
  What: ({ subject, detail }: AuditRecord) => html`<b>${reveal(subject)}</b>${json(detail)}`,
  Outcome: (record: AuditRecord) =>
    html`${record.outcome ? statusBadge(record.outcome) : badge(record.kind)}<small>${describeDecision(record).join(' · ')}</small><small>${record.reason}</small>`,
};

/** Streamed as the browser takes it, so its size has no limit. */
export function auditFile(visit: Visit): Response {
  const { format, ...filter } = parseQuery(auditFilter.extend({ format: exportFormat }), visit);
  async function* bytes() {
    for await (const { text } of exportAudit(visit.core, visit.viewer.id, filter, format)) yield Buffer.from(text);
  }
  return new Response(Readable.toWeb(Readable.from(bytes())) as ReadableStream, {
    headers: {
      'content-type': `${MEDIA_TYPES[format]}; charset=utf-8`,
      'content-disposition': `attachment; filename="audit.${format}"`,
      'cache-control': 'no-store',
      // Without this, the server reads ahead to guess a length, and takes a failure there for the file's end.
      'transfer-encoding': 'chunked',
    },
  });
}
