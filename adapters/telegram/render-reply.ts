import type { FileContent, Reply } from '../../src/channel/content.ts';
import { renderCard } from './card.ts';
import { type OpenForm, renderForm } from './forms.ts';
import { toTelegramParts } from './markdown.ts';
import type { Outgoing } from './text.ts';

const MAX_ALERT_CHARS = 200;

/** One message of a private reply. */
export type Piece = (Outgoing & { form?: OpenForm }) | { file: FileContent };

export function renderReply({ markdown, card, file, form }: Reply): Piece[] {
  const pieces: Piece[] = markdown?.trim() ? toTelegramParts(markdown).map((text) => ({ text })) : [];
  if (card) pieces.push(renderCard(card));
  if (file) pieces.push({ file });
  if (form) pieces.push(renderForm(form));
  return pieces;
}

/** The reply as a pop-up, if it fits one. Nothing in a pop-up can be tapped or copied. */
export function renderAlert({ markdown, card, file, form }: Reply): string | undefined {
  if (!markdown || card || file || form) return undefined;
  const [text, more] = toTelegramParts(markdown);
  if (!text || more || text.plain.length > MAX_ALERT_CHARS) return undefined;
  return /<(a|code|pre)\b|:\/\//.test(text.html) ? undefined : text.plain;
}
