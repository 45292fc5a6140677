// The buttons and forms by which the requester answers a tool server's question. Only they get to see it.

import { callInNeed, meetNeed } from '../approvals/needs.ts';
import type { Button, CardSection, FormValues, Reply } from '../channel/content.ts';
import type { Action, ActionContext } from '../commands/action.ts';
import { say } from '../commands/reply.ts';
import { UserError } from '../support/errors.ts';
import { cut } from '../support/text.ts';
import { ANSWER_VERB, inquiryIn } from '../tools/ask.ts';
import { splitToolId } from '../tools/ids.ts';
import type { Answer, Question } from '../tools/question.ts';

export const REPLY_VERB = 'question-reply';

const MAX_MESSAGE_CHARS = 800;
const DRAFT_MS = 15 * 60_000;
const TOO_LATE = 'This request is no longer waiting for that.';

async function openQuestion(context: ActionContext, parameters: string[]) {
  const { id, round, need, tool } = await callInNeed(context, parameters);
  const question = need.verb === ANSWER_VERB && inquiryIn(context.core.vault, need).asked[0]?.[1];
  if (!question) throw new UserError(TOO_LATE);
  return { id, round, question, server: splitToolId(tool).server, draft: `answer:${id}:${round}` };
}

/** A link is shown whole and never fetched. Platforms refuse a button that leads to a plain-HTTP address. */
function linkSection(question: Question): CardSection {
  if (!('url' in question)) return {};
  const { href, host, protocol } = new URL(question.url);
  return {
    fields: [{ label: 'Link', value: question.url }],
    note: `It leads to ${host}. Open it only if you trust that site, and press Continue when you are done there.`,
    buttons: protocol === 'https:' ? [{ label: 'Open the link', url: href }] : [],
  };
}

export const showQuestion: Action = async (context, parameters): Promise<Reply> => {
  const { id, round, question, server, draft } = await openQuestion(context, parameters);
  const action = `${REPLY_VERB}:${id}:${round}`;
  const title = `${server} asks`;
  const text = cut(question.message, MAX_MESSAGE_CHARS);
  if ('requestedSchema' in question) {
    const { fieldsOf } = await import('./question-form.ts');
    const fields = fieldsOf(question, await context.core.notes.get<FormValues>(draft));
    if (fields.length > 0) return { form: { action, title, intro: text, fields } };
  }
  const { buttons = [], ...link } = linkSection(question);
  const choices: Button[] = [
    { label: 'Continue', style: 'primary', action },
    { label: 'Decline', action: `${action}:no` },
  ];
  return { card: { summary: title, sections: [{ title, text, ...link, buttons: [...buttons, ...choices] }] } };
};

export const answerQuestion: Action = async (context, parameters) => {
  const { core, values = {} } = context;
  const { id, round, question, server, draft } = await openQuestion(context, parameters);
  const answer: Answer = { action: parameters[2] === 'no' ? 'decline' : 'accept' };
  if (answer.action === 'accept' && 'requestedSchema' in question) {
    await core.notes.set(draft, values, DRAFT_MS);
    answer.content = (await import('./question-form.ts')).contentOf(question, values);
  }
  if (!(await meetNeed(core, id, round, answer))) throw new UserError(TOO_LATE);
  return say(`Your answer is on its way to ${server}.`);
};
