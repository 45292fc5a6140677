// Drives `errand chat` through its pipes, behind the same interface as the fake platforms.
import { expect } from 'vitest';
import { spawnErrand, until } from '../support/errand.ts';

const buttonsOf = (text) =>
  [...text.matchAll(/\[(\d+)\] (.+?)(?= {2}\[|$)/gm)].map(([, number, label]) => ({ number, label }));

export function openTerminal(args, options) {
  const errand = spawnErrand(['chat', ...args], options);
  const type = (line) => errand.stdin.write(`${line}\n`);
  let start = 0;
  const printed = () => errand.stdout.slice(start).split('\n\n').filter(Boolean);
  /** A card is printed again when it changes, and its last print is what stands. */
  const posts = () =>
    printed()
      .filter(
        (text, index, all) => !text.startsWith('│') || !all.slice(index + 1).some((later) => later.startsWith('│')),
      )
      .map((text) => ({ text, buttons: buttonsOf(text).map(({ label }) => ({ label })), files: [] }));

  /** Types a line, then one whose reply shows that the first has been dealt with. */
  async function reply(line) {
    const from = errand.stdout.length;
    type(`${line}\n/errand help no-such-thing`);
    await until(() => expect(errand.stdout.slice(from)).toContain('no-such-thing'));
    return { text: errand.stdout.slice(from) };
  }

  const chat = {
    say: async (_who, text) => void type(text),
    command: (_who, text) => reply(`/errand ${text}`),
    posts,
    everShown: printed,
    spinning: () => false,
    async button(label) {
      const find = () =>
        posts()
          .flatMap(({ text }) => buttonsOf(text))
          .find((button) => button.label === label);
      await until(() => expect(find()).toBeDefined());
      const { number } = find();
      return async () => {
        type(number);
        return { form: { submit: (values) => reply(Object.values(values).join('\n')) } };
      };
    },
  };
  const fromHere = () => {
    start = errand.stdout.length;
    return chat;
  };
  return { errand, type, reply, thread: fromHere, direct: fromHere };
}
