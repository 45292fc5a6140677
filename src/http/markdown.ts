import { raw } from 'hono/html';
import MarkdownIt from 'markdown-it';
import { sentenceToMarkdown } from '../markdown/sentence.ts';
import { tokenize } from '../markdown/tokenize.ts';
import type { Html } from './page.ts';

const { renderer, options, utils } = new MarkdownIt({ breaks: true });
renderer.rules.image = (tokens, index) => utils.escapeHtml(tokens[index]?.content ?? '');
// A cell's alignment would be an inline style, which the pages' policy forbids.
renderer.rules.th_open = () => '<th>';
renderer.rules.td_open = () => '<td>';

/** As in chat, HTML stays text, no image loads, and a link leads only to the web or to mail. */
export const markdownToHtml = (markdown: string): Html =>
  raw(`<div class="prose">${renderer.render(tokenize(markdown), options, {})}</div>`);

export const sentenceToHtml = (sentence: string): Html => markdownToHtml(sentenceToMarkdown(sentence));
