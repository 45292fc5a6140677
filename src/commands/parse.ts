import { describeMistake, explain, mistakesOf } from '../settings/validate.ts';
import { UserError } from '../support/errors.ts';
import { didYouMean } from '../support/text.ts';
import { type Command, familiesOf, summaryOf, usageOf } from './command.ts';

/** `name=value` or a bare value. Quotes hold spaces together, also the kinds that phones type. An apostrophe ends none. */
const WORD =
  /(?:([^\s="'“‘„«]+)=)?(?:["“”„]((?:\\.|[^"“”\\])*)["“”]|['‘]((?:[^'’]|['’](?=\w))*)['’]|«([^»]*)»|(\S+))/gs;

export type Word = { name?: string; value: string; quoted: boolean; at: number };

export const wordsOf = (text: string): Word[] =>
  [...text.matchAll(WORD)].map(({ 1: name, 2: double, 3: single, 4: angled, 5: bare, index }) => ({
    name,
    value: double?.replace(/\\(["“”\\])/g, '$1') ?? single ?? angled?.trim() ?? bare ?? '',
    quoted: bare === undefined,
    at: index,
  }));

/** Writes a word so that `wordsOf` reads it back whole. */
export const quote = (word: string): string =>
  word.replace(/^([\w.-]+=)?(.*\s.*|)$/s, (_, name = '', value) => `${name}"${value.replace(/["“”\\]/g, '\\$&')}"`);

/** The command that a line starts with, and what follows its name. */
export function findCommand(commands: Command[], line: string): { command: Command; rest: string } {
  const [, first = '', afterFirst = '', second = '', afterSecond = ''] = /^\s*(\S*)(\s*(\S*)(.*))$/s.exec(line) ?? [];
  const [one, two] = [first.toLowerCase() || 'help', `${first} ${second}`.toLowerCase().trim()];
  for (const command of commands) {
    if (command.name === one) return { command, rest: afterFirst };
    if (command.name === two) return { command, rest: afterSecond };
  }
  const names = commands.map(({ name }) => name);
  const group = names.filter((name) => name.startsWith(`${one} `));
  if (group.length === 0) {
    const hint = didYouMean(two, names) || didYouMean(one, [...familiesOf(commands).keys()]);
    throw new UserError(`There is no command "${two}".${hint} See \`/errand help\`.`);
  }
  const problem = second ? `There is no command "${two}".${didYouMean(two, group)} ` : '';
  const choices = group.map((name) => name.slice(one.length + 1)).join(', ');
  throw new UserError(`${problem}\`/errand ${one}\` takes ${choices}. See \`/errand help ${one}\`.`);
}

/** Phones capitalise, so a name or a choice counts in any case. */
const spelt = (typed: string, known: string[] = []): string =>
  known.find((one) => one.toLowerCase() === typed.toLowerCase()) ?? typed;

/** An id that was copied from one of Errand's replies may come with its backticks. */
const withoutBackticks = (value: string) => value.replace(/^`([^`]+)`$/, '$1');

/** Checks what was typed, and what the platform collected, against the command's own schema. */
export function parseInput(command: Command, text: string, collected: Record<string, string> = {}) {
  const names = Object.keys(command.input.shape);
  const given = { ...collected };
  const refuse = (problem: string) => new UserError(`${problem}\nUsage: \`/errand ${usageOf(command)}\``);

  // The rest's own name must be exact, since a tool may have an argument that is spelt like it.
  const options = names.filter((name) => name !== command.rest);
  const words = wordsOf(text).map((word) => ({ ...word, name: word.name && spelt(word.name, options) }));
  const isFree = (name?: string): name is string => names.some((known) => known === name && !(known in given));
  let last = '';
  for (const [index, word] of words.entries()) {
    // A list goes on after its comma, as in `mon, thu`.
    if (!word.name && given[last]?.endsWith(',')) {
      given[last] += word.value;
      continue;
    }
    const next = names.find(isFree);
    if (next && next === command.rest && (word.name === next || !isFree(word.name))) {
      // Named arguments may also close the line, as in `tool on orders/* bot=billing`.
      const end = words.findLastIndex(({ name }, at) => at === index || name === next || !isFree(name)) + 1;
      for (const { name = '', value } of words.slice(end)) given[name] = value;
      const isOneWord = end === index + 1 && (!word.name || word.name === next);
      const start = word.at + (word.name === next ? `${next}=`.length : 0);
      given[next] = isOneWord ? word.value : text.slice(start, words[end]?.at).trim();
      break;
    }
    const named = names.find((name) => name === word.name);
    if (!named && word.name && /^\w+$/.test(word.name)) {
      throw refuse(`There is no argument "${word.name}".${didYouMean(word.name, names)}`);
    }
    const target = named ?? next;
    if (!target) throw refuse(`I did not expect "${word.value}". Put quotes around a value with spaces.`);
    given[target] = word.name && !named ? `${word.name}=${word.value}` : word.value;
    last = word.quoted ? '' : target;
  }
  for (const { name, choices } of summaryOf(command).arguments) {
    const value = given[name];
    if (value && name !== command.rest) given[name] = spelt(withoutBackticks(value), choices);
  }

  const result = command.input.safeParse(given, { error: explain });
  if (!result.success) throw refuse(result.error.issues.flatMap(mistakesOf).map(describeMistake).join('\n'));
  return result.data;
}
