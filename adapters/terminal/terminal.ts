import { randomUUID } from 'node:crypto';
import type { Adapter } from '../../src/channel/adapter.ts';
import type { Reply } from '../../src/channel/content.ts';
import type { Host } from '../../src/channel/host.ts';
import { fillIn } from './form.ts';
import { openInput } from './input.ts';
import { toTerminalText } from './markdown.ts';
import { answerToText, progressToLine } from './render.ts';
import { createScreen } from './screen.ts';

const PLATFORM = 'terminal';
/** `/help` is what people try first, so it stands for `/errand help`. */
const COMMAND = /^\/(?:errand(?:\s+|$)|(?=help\b))/;
const REPLY_CARD = 'reply';

type Options = {
  conversation: string;
  username: string;
  /** Resolves when the conversation has nothing more to say for now. */
  settled(): Promise<void>;
  stopping: AbortSignal;
};

/** The terminal as a chat with one person in it. Cards are printed, and their buttons pressed by number or name. */
export function createTerminal({ conversation, username, settled, stopping }: Options) {
  const input = openInput(stopping);
  const screen = createScreen(input);
  const person = { id: `${PLATFORM}:${username}`, name: username };
  const replyTo = { platform: PLATFORM, chat: conversation };
  const here = { person, place: { conversation, channel: `${PLATFORM}:local`, replyTo } };
  let isShell = false;
  let isUnanswered = false;
  const newId = () => `${PLATFORM}:${randomUUID()}`;

  const adapter: Adapter<string, true> = {
    platform: PLATFORM,
    lookUp: async () => ({ member: true }),
    render: (answer) => [answerToText(answer)],
    send: async (_to, text) => input.print(text),
    async sendCard(_to, card, { key }) {
      screen.showCard(key, card);
      return key;
    },
    editCard: async (_to, key, card) => screen.showCard(key, card),
    sendFile: (_to, file) => screen.showFile(file),
    directAddress: async () => replyTo,
    canShow: () => true,
    progress: {
      intervalMs: () => 100,
      async show(_to, soFar) {
        input.flash(progressToLine(soFar));
        return true;
      },
      clear: async () => input.flash(''),
    },
  };

  /** Shows a reply and follows a form through. Says whether it went well. */
  async function show(host: Host, { markdown, card, file, form, failed, isQuestion = false }: Reply): Promise<boolean> {
    isUnanswered = isQuestion;
    if (!failed) screen.forgetCard(REPLY_CARD);
    // A shell command's file is its output when it is all there is, or when the output is piped.
    const isOutput = file && isShell && (!markdown || !process.stdout.isTTY);
    if (markdown) (isOutput ? console.error : input.print)(toTerminalText(markdown));
    if (card) screen.showCard(REPLY_CARD, card);
    if (isOutput) process.stdout.write(file.data);
    else if (file) await screen.showFile(file);
    if (!form) return !failed;
    const values = await fillIn(input, form);
    return values !== undefined && show(host, await host.submit({ ...here, action: form.action, values }));
  }

  const command = async (host: Host, text: string) => show(host, await host.command({ ...here, id: newId(), text }));

  /** Presses the button that the line names. Undefined if it names none. */
  async function press(host: Host, line: string): Promise<boolean | undefined> {
    const [button, ...others] = screen.buttonsNamed(line);
    if (!button) return undefined;
    if (input.wasTypedAhead()) input.print(`"${line}" came before the prompt, so it pressed no button.`);
    else if (others.length > 0)
      input.print('Several buttons have that name. Type the number of the one that you mean.');
    else return show(host, await host.click({ ...here, action: button.action }));
    return false;
  }

  async function nextLine(): Promise<string | undefined> {
    await settled();
    return (await input.ask(screen.hasButtons() ? 'Type a number, or go on chatting > ' : '> '))?.trim();
  }

  return {
    adapter,
    person,
    close: input.close,

    async stop(host: Host): Promise<void> {
      await host.stop(here);
      await settled();
    },

    /** Chats until the input ends. */
    async converse(host: Host): Promise<void> {
      input.onInterrupt(() => void host.stop(here));
      for (let line = await nextLine(); line !== undefined; line = await nextLine()) {
        if (COMMAND.test(line)) await command(host, line.replace(COMMAND, ''));
        else if (line && (await press(host, line)) === undefined) {
          await host.receive({ id: newId(), sender: person, place: here.place, text: line, addressedTo: 'bot' });
        }
      }
    },

    /** Runs one command, and stays for as long as it leaves buttons to press. Says whether it went well. */
    async runCommand(host: Host, text: string): Promise<boolean> {
      input.onInterrupt(() => void host.stop(here));
      isShell = true;
      let wentWell = await command(host, text);
      for (await settled(); screen.hasButtons(); await settled()) {
        const line = await input.ask('Type a number, or nothing to end here > ');
        if (!line) break;
        const pressed = await press(host, line.trim());
        if (pressed === undefined) input.print('No button has that number or label.');
        wentWell = pressed ?? wentWell;
      }
      if (isUnanswered) input.print('The question was not answered, so nothing changed.');
      return wentWell && !isUnanswered;
    },
  };
}
